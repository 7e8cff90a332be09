//! A loopback relay in front of the gateway, which records requests and spoils chosen answers.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

/// What becomes of the answer to an update call. The call itself always reaches the canister.
#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Passed,
    Lost,
    Withheld,
    /// Replaced by a gateway's error page, with an escape sequence in it.
    Replaced(u16),
    /// Replaced by a replica's words for a request that is out of date.
    Expired,
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub body: Vec<u8>,
}

pub struct GoBetween {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl GoBetween {
    /// `answers` gets the number of calls before this one.
    pub fn start(gateway: &str, answers: impl Fn(usize) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let this = Self { port: listener.local_addr().unwrap().port(), requests: Arc::default() };
        let (gateway, requests) = (gateway.replace("http://", ""), this.requests.clone());
        let answers = Arc::new(answers);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (gateway, requests, answers) =
                    (gateway.clone(), requests.clone(), answers.clone());
                thread::spawn(move || relay(client, &gateway, &requests, &*answers));
            }
        });
        this
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn requests_to(&self, path_end: &str) -> Vec<Request> {
        let requests = self.requests.lock().unwrap();
        requests.iter().filter(|request| request.path.ends_with(path_end)).cloned().collect()
    }
}

fn relay(
    mut client: TcpStream,
    gateway: &str,
    requests: &Mutex<Vec<Request>>,
    answers: &dyn Fn(usize) -> Answer,
) -> io::Result<()> {
    let (method, request) = read_request(&client)?;
    let is_call = |request: &Request| request.path.ends_with("/call");
    let answer = {
        let mut requests = requests.lock().unwrap();
        let earlier = requests.iter().filter(|request| is_call(request)).count();
        requests.push(request.clone());
        if is_call(&request) { answers(earlier) } else { Answer::Passed }
    };

    let mut upstream = TcpStream::connect(gateway)?;
    let (path, length) = (&request.path, request.body.len());
    write!(
        upstream,
        "{method} {path} HTTP/1.1\r\nhost: {gateway}\r\ncontent-type: application/cbor\r\n\
         content-length: {length}\r\nconnection: close\r\n\r\n"
    )?;
    upstream.write_all(&request.body)?;
    let mut response = Vec::new();
    upstream.read_to_end(&mut response)?;

    match answer {
        Answer::Passed => client.write_all(&response),
        Answer::Lost => Ok(()),
        Answer::Withheld => io::copy(&mut client, &mut io::sink()).map(drop),
        Answer::Expired => write!(
            client,
            "HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n\
             Invalid request expiry: Specified ingress_expiry not within expected range"
        ),
        Answer::Replaced(status) => {
            let page = "\x1b[2Jgateway\ntrouble ".repeat(1000);
            write!(client, "HTTP/1.1 {status} Trouble\r\nconnection: close\r\n\r\n{page}")
        }
    }
}

fn read_request(client: &TcpStream) -> io::Result<(String, Request)> {
    let mut reader = BufReader::new(client);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ').map(str::to_owned);
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((words.next().unwrap(), Request { path: words.next().unwrap(), body }))
}
