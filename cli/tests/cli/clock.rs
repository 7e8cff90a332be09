//! A machine whose clock is wrong, by way of `faketime`.

use std::collections::HashSet;
use std::fs;
use std::thread::sleep;
use std::time::Duration;

use notify_tests::{event, user};

use crate::go_between::{Answer, GoBetween};
use crate::setup::{Key, Live, Ran, run};

/// Runs the binary with its clock off by `error`, such as "+10m". Writing another error to the
/// file `clock`, beside the key, changes the clock under it.
fn run_off_by(live: &Live, error: &str, args: &str) -> Ran {
    live.script(&format!(
        r#"echo {error} >clock
           FAKETIME_TIMESTAMP_FILE=clock FAKETIME_NO_CACHE=1 \
           faketime --exclude-monotonic -f +0 env -u FAKETIME "$NOTIFY" {args}"#
    ))
}

/// How many times the command signed its update.
fn messages(between: &GoBetween) -> usize {
    between.requests_to("/call").iter().map(|call| &call.body).collect::<HashSet<_>>().len()
}

#[test]
fn a_fast_or_slow_clock_sends_and_lists_like_a_right_one() {
    let live = Live::new();
    live.world.register("shop").send(live.me, event("claim", "vendor:42"));
    let listing = live.run(&["inbox"]).stdout;
    for error in ["+4m", "-4m", "+10m", "-10m", "+13h", "+20y", "-50y"] {
        let between = GoBetween::start(&live.url, |_| Answer::Passed);
        let send = format!("send 'Off by {error}' --url {}", between.url());
        assert_eq!(run_off_by(&live, error, &send).line(0), "sent", "{error}");
        assert_eq!((messages(&between), live.newest().count), (2, 1), "{error}");

        let ran = run_off_by(&live, error, "inbox");
        assert_eq!((ran.code, &ran.stdout), (Some(0), &listing), "{error}: {ran:?}");
    }
}

#[test]
fn a_clock_that_is_nearly_right_costs_no_request() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Passed);
    for error in ["+0", "+2m", "-2m"] {
        run_off_by(&live, error, &format!("send Hello --url {}", between.url())).line(0);
    }
    assert_eq!(
        (between.requests_to("/call").len(), between.requests_to("/read_state").len()),
        (3, 0)
    );
}

#[test]
fn a_slow_reply_is_polled_for_by_the_networks_time() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |call| match call % 2 {
        0 => Answer::Passed,
        _ => Answer::Replaced(202),
    });
    for error in ["+10m", "-10m"] {
        let send = format!("send 'Off by {error}' --url {}", between.url());
        assert_eq!(run_off_by(&live, error, &send).line(0), "sent");
    }
    assert_eq!(between.requests_to("/call").len(), 4);
}

#[test]
fn a_clock_that_changes_after_its_correction_is_corrected_again() {
    let live = Live::new();
    // Setting it right makes the correction wrong: ahead after a slow start, behind after a fast one.
    for (error, later) in [("-10m", "+0"), ("+10m", "+0"), ("+10m", "+1d")] {
        let clock = live.key.path().with_file_name("clock");
        let between = GoBetween::start(&live.url, move |call| {
            if call == 1 {
                fs::write(&clock, later).unwrap();
            }
            Answer::Passed
        });
        // The note comes from a query that follows the update.
        let send = format!("send Hello --topic nobody --url {}", between.url());
        run_off_by(&live, error, &send).says(0, "the topic has no members");
        assert_eq!(messages(&between), 2, "{error} {later}");
    }
}

#[test]
fn a_message_that_ran_and_then_expired_is_not_signed_again() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |call| {
        if call == 0 {
            return Answer::Lost;
        }
        sleep(Duration::from_secs(9));
        Answer::Passed
    });
    // By this clock, the message has 8 seconds to live.
    let send = format!("send Hello --to {} --url {}", user(1), between.url());
    assert_eq!(run_off_by(&live, "-172", &send).line(0), "sent");
    assert_eq!((messages(&between), live.newest().count), (1, 1));
    assert!(!between.requests_to("/read_state").is_empty());
}

#[test]
fn an_expiry_error_that_no_correction_cures_is_put_in_plain_words() {
    let live = Live::new();
    let between = GoBetween::start(&live.url, |_| Answer::Expired);
    // inspect_message turns a stranger away, so the network never knows the message.
    let stranger = Key::new();
    let mut send = live.command(&["send", "Hello", "--url", &between.url()]);
    run(send.env("NOTIFY_IDENTITY", stranger.path())).says(1, "check this machine's clock");
    assert_eq!((between.requests_to("/call").len(), messages(&between)), (6, 1));
}
