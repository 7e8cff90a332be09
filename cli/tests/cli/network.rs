//! Lost answers, failures, and where the root key comes from.

use std::net::TcpListener;

use ic_agent::Agent;
use notify_tests::user;

use crate::go_between::{Answer, GoBetween};
use crate::setup::{Key, Live, run};

#[test]
fn a_retry_after_a_lost_answer_sends_once_and_reports_the_first_outcome() {
    let live = Live::new();
    let faults: [fn(usize) -> Answer; 3] = [
        |call| if call < 2 { Answer::Lost } else { Answer::Passed },
        |call| if call < 1 { Answer::Withheld } else { Answer::Passed },
        |call| if call < 1 { Answer::Replaced(502) } else { Answer::Passed },
    ];
    for (n, answers) in faults.into_iter().enumerate() {
        let between = GoBetween::start(&live.url, answers);
        let title = format!("Backup {n} done");
        let ran = live.run(&["send", &title, "--url", &between.url(), "--timeout", "15"]);
        assert_eq!(ran.line(0), "sent");

        let calls = between.requests_to("/call");
        assert!(calls.len() > 1 && calls.iter().all(|call| call.body == calls[0].body));
        assert_eq!(
            (live.rows().len(), live.newest().title, live.newest().count),
            (n + 1, title, 1)
        );
    }
}

#[test]
fn when_no_answer_ever_comes_the_printed_key_makes_a_second_run_safe() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Withheld);
    let ran = live.run(&["send", "Backup done", "--url", &between.url(), "--timeout", "4"]);
    ran.says(1, "no answer from");
    let key = ran.line(1).split("--key ").nth(1).unwrap().split(' ').next().unwrap();
    live.world.tick_until("the send has arrived", || !live.rows().is_empty());

    live.run(&["send", "Backup done", "--key", key]).says(0, "duplicate");
    assert_eq!((live.rows().len(), live.newest().count), (1, 1));
}

#[test]
fn an_error_page_becomes_one_short_harmless_line_and_is_not_retried() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Replaced(400));
    let ran = live.run(&["send", "Backup done", "--url", &between.url()]);
    ran.says(1, "answered 400: gateway trouble");
    assert!(ran.stderr.len() < 1000 && !ran.stderr.contains('\x1b'));
    assert_eq!(between.requests_to("/call").len(), 1);
}

#[test]
fn a_server_that_says_nothing_is_exit_1() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let args = ["inbox", "--url", &url, "--canister", "aaaaa-aa", "--timeout", "1", "--json"];
    let json = run(&mut Key::new().command(&args)).json(1);
    assert_eq!(json["status"], "failed");
    assert!(json["message"].as_str().unwrap().contains(&url), "{json}");
}

#[test]
fn a_stopped_canister_is_a_failure_and_not_a_refusal() {
    let live = Live::new();
    live.world.stop(live.world.notify);
    assert_eq!(live.run(&["send", "Backup done", "--key", "k", "--json"]).json(1)["key"], "k");
    live.run(&["send", "Backup done", "--to", &user(2).to_text()]).says(1, "was rejected");
    live.run(&["inbox"]).says(1, "was rejected");
}

#[test]
fn the_root_key_is_fetched_from_loopback_and_never_through_a_proxy() {
    let live = Live::new();
    let proxy = GoBetween::start(&live.url, |_| Answer::Passed);
    for host in ["127.0.0.1", "localhost"] {
        let between = GoBetween::start(&live.url, |_| Answer::Passed);
        let url = format!("http://{host}:{}", between.port);
        run(live.command(&["inbox", "--url", &url]).env("ALL_PROXY", proxy.url())).line(0);
        assert_eq!(between.requests_to("/status").len(), 1);
    }
    assert!(proxy.requests_to("").is_empty());
}

#[test]
fn a_local_network_needs_no_ca_certificates() {
    let live = Live::new();
    run(live.command(&["inbox"]).env("SSL_CERT_FILE", "/dev/null")).line(0);
}

#[test]
fn any_other_address_must_prove_itself_against_a_known_root_key() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Passed);
    // Not a loopback address, yet the system delivers it to the go-between on this machine.
    let url = format!("http://0.0.0.0:{}", between.port);
    live.run(&["inbox", "--url", &url]).says(1, "--root-key");

    let agent = Agent::builder().with_url(&live.url).build().unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(agent.fetch_root_key()).unwrap();
    live.run(&["inbox", "--url", &url, "--root-key", &hex::encode(agent.read_root_key())]).line(0);
    assert!(between.requests_to("/status").is_empty());
}
