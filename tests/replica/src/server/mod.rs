//! The stand-in on the network: PocketIC's REST protocol and the HTTPS interface, on loopback.

mod certificate;
mod envelope;
mod failure;
mod gateway;
mod https;
mod instance;
mod rest;
mod topology;

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::serve::ListenerExt;
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;

/// A PocketIC server in this process, on a free loopback port. It stops when dropped.
pub struct Server {
    listener: Listener,
    runtime: Option<Runtime>,
}

impl Server {
    pub fn start() -> Self {
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .thread_name("replica")
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()
            .expect("threads can be started");
        let listener = {
            let _context = runtime.enter();
            Listener::bind(0, rest::router()).expect("a loopback port is free")
        };
        Self { listener, runtime: Some(runtime) }
    }

    /// For `PocketIcBuilder::with_server_url`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/", self.listener.port)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Unlike a plain drop, this is allowed inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// Serves a router on loopback until it is dropped.
struct Listener {
    port: u16,
    _stop: oneshot::Sender<()>,
}

impl Listener {
    fn bind(port: u16, router: Router) -> io::Result<Self> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        socket.set_nonblocking(true)?;
        let port = socket.local_addr()?.port();
        let socket = tokio::net::TcpListener::from_std(socket)?.tap_io(|stream| {
            _ = stream.set_nodelay(true);
        });
        let (stop, stopped) = oneshot::channel();
        let serving = axum::serve(socket, router.layer(DefaultBodyLimit::disable()));
        tokio::spawn(serving.with_graceful_shutdown(async { _ = stopped.await }).into_future());
        Ok(Self { port, _stop: stop })
    }
}
