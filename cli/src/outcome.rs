//! The canister's answer to a send, as a line and as JSON.

use notify_types::{Delivery, Error, Level, Outcome, Receipt, Tally, Timestamp};
use serde_json::json;

use crate::message::Losses;
use crate::report::{Report, Status, level_name, utc};

/// What became of an event that passed the gate, whether it went to one inbox or to many.
#[derive(Default)]
pub struct Accepted {
    pub tally: Tally,
    pub duplicate: bool,
    pub clamped_to: Option<Level>,
    pub truncated: bool,
    /// The row's id, count and release are known for a single recipient only.
    pub id: Option<u64>,
    pub count: Option<u32>,
    pub held_until: Option<Timestamp>,
    pub job: Option<u64>,
    pub empty_topic: bool,
    /// What became of the text before it was sent.
    pub losses: Losses,
}

impl From<Receipt> for Accepted {
    fn from(Receipt { outcome, clamped_to, truncated, held_until }: Receipt) -> Self {
        let mut accepted = Self { clamped_to, truncated, held_until, ..Self::default() };
        accepted.tally.held = held_until.is_some().into();
        match outcome {
            Outcome::Appended { id } => {
                (accepted.tally.appended, accepted.id, accepted.count) = (1, Some(id), Some(1));
            }
            Outcome::Coalesced { id, count } => {
                (accepted.tally.coalesced, accepted.id, accepted.count) =
                    (1, Some(id), Some(count));
            }
            Outcome::Duplicate {} => accepted.duplicate = true,
            Outcome::Muted {} => accepted.tally.muted = 1,
            Outcome::Dropped {} => accepted.tally.dropped = 1,
        }
        accepted
    }
}

impl From<Delivery> for Accepted {
    fn from(Delivery { tally, job, duplicate, clamped_to, truncated }: Delivery) -> Self {
        Self { tally, job, duplicate, clamped_to, truncated, ..Self::default() }
    }
}

impl Accepted {
    /// The status, as JSON names it, and the start of the line.
    fn headline(&self) -> (&'static str, String) {
        let Tally { appended, held, coalesced, muted, dropped, .. } = self.tally;
        let recipients = appended + coalesced + muted + dropped;
        if self.duplicate {
            return ("duplicate", "duplicate: already sent with this key".to_owned());
        }
        if let Some(job) = self.job {
            return ("queued", format!("queued as job {job}"));
        }
        let (status, line) = match (self.held_until, self.count) {
            (Some(end), _) => ("held", format!("held for quiet hours until {}", utc(end))),
            _ if held > 0 => ("held", "held for quiet hours".to_owned()),
            _ if appended > 0 => ("sent", "sent".to_owned()),
            (_, Some(count)) => ("repeated", format!("repeated: {count} times while unread")),
            _ if coalesced > 0 => ("repeated", "repeated: added to an unread row".to_owned()),
            _ if muted > 0 => ("muted", "muted by the recipient".to_owned()),
            _ if dropped > 0 => {
                ("dropped", "dropped: the inbox is full of higher levels".to_owned())
            }
            _ => ("dropped", "dropped: there is no recipient".to_owned()),
        };
        if recipients <= 1 {
            return (status, line);
        }
        let counts = [
            (appended - held, "sent"),
            (held, "held for quiet hours"),
            (coalesced, "repeated"),
            (muted, "muted"),
            (dropped, "dropped"),
        ];
        let parts = counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{n} {what}"));
        (status, format!("{status}: {}", parts.collect::<Vec<_>>().join(", ")))
    }
}

impl From<Accepted> for Report {
    fn from(accepted: Accepted) -> Self {
        let (name, line) = accepted.headline();
        let Tally { appended, held, coalesced, muted, dropped, .. } = accepted.tally;
        let lowered_to = accepted.clamped_to.map(level_name);
        let Losses { cut, not_utf8, only_last_reading, end_unread } = accepted.losses;
        let truncated = accepted.truncated || cut;
        let json = json!({
            "status": name,
            "id": accepted.id,
            "count": accepted.count,
            "held_until": accepted.held_until.map(utc),
            "job": accepted.job,
            "empty_topic": accepted.empty_topic,
            "lowered_to": lowered_to,
            "truncated": truncated || only_last_reading || end_unread,
            "not_utf8": not_utf8,
            "tally": {
                "appended": appended,
                "held": held,
                "coalesced": coalesced,
                "muted": muted,
                "dropped": dropped,
            },
        });
        let status = if name == "held" { Status::Held } else { Status::Accepted };
        let notes = [
            lowered_to.map(|level| format!("lowered to {level}, the producer's cap")),
            truncated.then(|| "long text was cut".to_owned()),
            end_unread.then(|| "input past 1 GiB was not read".to_owned()),
            only_last_reading.then(|| {
                "the text is one line redrawn with CR, and only its last reading was kept"
                    .to_owned()
            }),
            not_utf8.then(|| "bytes that are not UTF-8 were replaced".to_owned()),
            accepted.empty_topic.then(|| "the topic has no members".to_owned()),
        ];
        let report = Self::new(status, &line, json);
        notes.iter().flatten().fold(report, |report, note| report.with_note(note))
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        let refusal = |code: &str, cause: String| {
            Self::problem(Status::Refused, "refused", cause).with_field("error", code)
        };
        match &error {
            &Error::RateLimited { retry_at, suppressed, since, ref quota } => {
                // Rounded up, so that a retry at the printed second succeeds.
                let (since, retry_at) = (utc(since), utc(retry_at.saturating_add(999_999_999)));
                let cause = match quota {
                    Some(quota) => format!("the quota {quota} is used up, retry at {retry_at}"),
                    None => format!(
                        "rate-limited since {since}, {suppressed} refused, retry at {retry_at}"
                    ),
                };
                refusal("rate_limited", cause)
                    .with_field("quota", quota.as_deref())
                    .with_field("since", since)
                    .with_field("suppressed", suppressed)
                    .with_field("retry_at", retry_at)
            }
            Error::Invalid { field, .. } => {
                refusal("invalid", error.to_string()).with_field("field", field.as_str())
            }
            Error::Unauthorized { .. } => refusal("unauthorized", error.to_string()),
            Error::AtCapacity { .. } => refusal("at_capacity", error.to_string()),
            Error::Other { code, .. } => refusal(code, error.to_string()),
        }
    }
}
