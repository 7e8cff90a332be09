//! What the watchdog's rows say (rules 6.4 and 6.6).

use std::fmt::Write;

use candid::Principal;
use notify_types::{Event, Level, Timestamp};

use super::alarms::Outlooks;
use super::outlook::confirmed_dry_at;
use super::rows;
use super::units::Cycles;
use crate::model::NEVER;
use crate::model::time::DAY;
use crate::storage::watches::records::{Alarms, Matter};

/// Unreadable canisters that a row names, each with its cause.
const MOST_CAUSES: usize = 5;

/// What the rows are about: a project, or notify itself.
pub struct Subject<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub link: Option<&'a str>,
    /// Absent for notify, which is dry when it cannot poll.
    pub reserve: Option<Cycles>,
    pub outlooks: &'a Outlooks,
    /// Highest first.
    pub thresholds: &'a [u32],
}

pub fn kind(matter: Matter) -> &'static str {
    match matter {
        Matter::Threshold(_) => "cycle_runway",
        Matter::Unreadable => "cycle_watch_failed",
    }
}

impl Subject<'_> {
    pub fn reference(&self, matter: Matter) -> String {
        match matter {
            Matter::Threshold(days) => format!("{}:{days}", self.id),
            Matter::Unreadable => format!("{}:unreadable", self.id),
        }
    }

    /// Nothing if the project has changed since its review, and has no such canister left.
    pub fn event(&self, matter: Matter, alarms: &Alarms, now: Timestamp) -> Option<Event> {
        let event = match matter {
            Matter::Threshold(days) => self.warning(days, alarms, now),
            Matter::Unreadable => self.failure(now),
        }?;
        let (subject_ref, link) = (Some(self.reference(matter)), self.link.map(Into::into));
        Some(Event { kind: kind(matter).into(), subject_ref, link, ..event })
    }

    fn warning(&self, days: u32, alarms: &Alarms, now: Timestamp) -> Option<Event> {
        let mut low: Vec<_> = rows::under(alarms, days)
            .filter_map(|canister| self.outlooks.iter().find(|(id, _)| *id == canister))
            .filter_map(|(id, outlook)| {
                Some((confirmed_dry_at(outlook, now)?, *id, outlook.sample))
            })
            .filter(|&(dry_at, ..)| dry_at != NEVER)
            .collect();
        low.sort_by_key(|&(dry_at, id, _)| (dry_at, id));
        let &(dry_at, shortest, sample) = low.first()?;
        let days_left = dry_at.saturating_sub(now).div_ceil(DAY);

        let mut data = vec![
            ("threshold_days", days.to_string()),
            ("days_left", days_left.to_string()),
            ("dry_on", date(dry_at).to_string()),
            ("dry_at", dry_at.to_string()),
            ("low", low.len().to_string()),
        ];
        if let Some(sample) = sample {
            data.push(("cycles", sample.cycles.to_string()));
            data.push(("burn_per_day", sample.burn_per_day.to_string()));
        }
        let dates: Vec<_> = low.iter().map(|&(dry_at, id, _)| (id, dry_at)).collect();
        Some(Event {
            title: format!(
                "Cycle runway · {days_left} day{}",
                if days_left == 1 { "" } else { "s" }
            ),
            body: Some(self.warning_body(days_left, &dates)),
            level: (self.thresholds.last() == Some(&days)).then_some(Level::Urgent),
            data: Some(self.data(shortest, data)),
            ..Event::default()
        })
    }

    /// A phone shows two lines, so the project and the date come first. Each id starts a line.
    fn warning_body(&self, days_left: u64, low: &[(Principal, Timestamp)]) -> String {
        let is_within = |days: Option<&u32>| days.is_some_and(|&days| days_left <= u64::from(days));
        let (name, day) = (self.name, in_words(low[0].1));
        let mut body = match days_left {
            0 => format!("{name} is dry as of {day}, and may stop at any time."),
            _ => format!("{name} runs dry around {day}."),
        };
        let when = match () {
            () if is_within(self.thresholds.last()) => "now",
            () if is_within(self.thresholds.get(1)) => "soon",
            () => "before then",
        };
        if let [(canister, _)] = low {
            let _ = write!(body, "\nTop up this canister {when}:\n{canister}");
        } else {
            let _ = write!(body, "\nTop up these {} canisters, the first {when}:", low.len());
            for &(canister, dry_at) in low {
                let _ = write!(body, "\n{canister} {}", in_words(dry_at));
            }
        }
        let _ = match self.reserve {
            Some(reserve) => write!(
                body,
                "\nDry is {} cycles above the freezing limit. Some canisters can run on less.",
                in_billions(reserve)
            ),
            None => write!(body, "\nDry is too few cycles to watch other canisters."),
        };
        body
    }

    fn failure(&self, now: Timestamp) -> Option<Event> {
        let failures: Vec<_> = rows::unreadable(self.outlooks, now).collect();
        let &(first, failure) = failures.first()?;
        let mut body = format!(
            "The cycles of {} cannot all be read, so a warning may come late or not at all.",
            self.name
        );
        for (canister, failure) in failures.iter().take(MOST_CAUSES) {
            let _ =
                write!(body, "\n{canister} since {}: {}", in_words(failure.since), failure.cause);
        }
        if failures.len() > MOST_CAUSES {
            let _ = write!(body, "\nAnd {} more.", failures.len() - MOST_CAUSES);
        }
        let data =
            vec![("cause", failure.cause.clone()), ("unreadable", failures.len().to_string())];
        Some(Event {
            title: format!("Cannot read cycles · {}", self.name),
            body: Some(body),
            data: Some(self.data(first, data)),
            ..Event::default()
        })
    }

    fn data(&self, canister: Principal, facts: Vec<(&str, String)>) -> Vec<(String, String)> {
        let who = [
            ("project_id", self.id.into()),
            ("project_name", self.name.into()),
            ("canister", canister.to_text()),
        ];
        who.into_iter().chain(facts).map(|(key, value)| (key.to_owned(), value)).collect()
    }
}

/// The day in UTC.
fn date(time: Timestamp) -> jiff::civil::Date {
    let time = jiff::Timestamp::from_nanosecond(time.into()).expect("64 bits end in the year 2554");
    jiff::tz::Offset::UTC.to_datetime(time).date()
}

/// As "14 Jan".
fn in_words(time: Timestamp) -> String {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let date = date(time);
    format!("{} {}", date.day(), MONTHS[date.month() as usize - 1])
}

/// As "165B", if that is exact.
fn in_billions(cycles: Cycles) -> String {
    const BILLION: Cycles = 1_000_000_000;
    match (cycles / BILLION, cycles % BILLION) {
        (billions @ 1.., 0) => format!("{billions}B"),
        _ => cycles.to_string(),
    }
}
