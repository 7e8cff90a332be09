//! The way to the network, and whose signatures to trust on it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use ic_agent::export::reqwest::{Client, Url, redirect};
use ic_agent::{Agent, AgentError};

use crate::args::Target;
use crate::report::Report;

/// The platform's largest reply, with room for its certificate.
const MAX_RESPONSE_BYTES: usize = 4 * 1024 * 1024;

pub struct Gateway {
    pub url: Url,
    client: Client,
    /// Without one, the main network's is used.
    root_key: Option<Vec<u8>>,
}

impl Gateway {
    pub fn new(target: &Target, request_timeout: Duration) -> Result<Self, Report> {
        Ok(Self {
            url: target.url.clone(),
            client: http_client(&target.url, request_timeout)?,
            root_key: target.root_key.clone(),
        })
    }

    /// An agent that refuses answers which, by this machine's clock, are older than `max_age`.
    ///
    /// It is anonymous because it dates its own requests, for the subnet's keys and for the time,
    /// by that clock too, and the network checks no date on an anonymous read.
    pub async fn agent(&mut self, max_age: Duration) -> Result<Agent, AgentError> {
        let agent = Agent::builder()
            .with_url(self.url.as_str())
            .with_http_client(self.client.clone())
            .with_max_response_body_size(MAX_RESPONSE_BYTES)
            .with_ingress_expiry(max_age)
            .build()?;
        match &self.root_key {
            Some(key) => agent.set_root_key(key.clone()),
            None if is_loopback(&self.url) => {
                agent.fetch_root_key().await?;
                self.root_key = Some(agent.read_root_key());
            }
            None => {}
        }
        Ok(agent)
    }
}

/// Whoever supplies the root key can forge every answer, so only this machine may supply it.
fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

fn http_client(url: &Url, timeout: Duration) -> Result<Client, Report> {
    let mut builder = Client::builder().timeout(timeout);
    if url.scheme() == "http" {
        // Otherwise a container with no CA certificates could not reach even a local network.
        builder = builder.tls_certs_only([]);
    }
    if is_loopback(url) {
        // Neither a proxy, a redirect nor a name server may take these requests off the machine.
        builder = builder.no_proxy().redirect(redirect::Policy::none());
        if let Some(name) = url.domain() {
            let loopback: [SocketAddr; 2] =
                [(Ipv4Addr::LOCALHOST, 0).into(), (Ipv6Addr::LOCALHOST, 0).into()];
            builder = builder.resolve_to_addrs(name, &loopback);
        }
    }
    builder.build().map_err(|error| Report::failed(format!("{:#}", anyhow::Error::new(error))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_loopback() {
        let loopback = |host| is_loopback(&Url::parse(&format!("http://{host}:8000")).unwrap());
        for host in ["localhost", "LocalHost", "app.localhost", "127.0.0.1", "127.9.9.9", "[::1]"] {
            assert!(loopback(host), "{host}");
        }
        for host in [
            "localhost.example",
            "127.0.0.1.example",
            "notlocalhost",
            "localhost@example.test",
            "192.0.2.1",
            "0.0.0.0",
            "[2001:db8::1]",
        ] {
            assert!(!loopback(host), "{host}");
        }
    }
}
