//! The rows that the watchdog sends (rules 6.4 and 6.6).

use std::fmt::Write;

use candid::Principal;
use notify_types::{Event, Level, Timestamp};

use super::alarms::{Action, Outlooks};
use super::outlook::Outlook;
use crate::delivery::notices;
use crate::storage::{Account, Store};

/// Unreadable canisters that a row names, each with its cause.
const MOST_NAMED: usize = 5;

/// What the rows are about: a project, or notify itself.
pub struct Subject<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub link: Option<&'a str>,
    pub admins: &'a [Principal],
    pub outlooks: &'a Outlooks,
}

impl Subject<'_> {
    pub fn carry_out(
        &self,
        store: &mut Store,
        sender: &Account,
        actions: Vec<Action>,
        now: Timestamp,
    ) {
        let send = |store: &mut Store, admins: &[Principal], event| {
            notices::send(store, sender, admins, event, now)
                .expect("a project's fields were checked");
        };
        let retract = |store: &mut Store, subject_ref: String| {
            notices::retract(store, sender.id, self.admins, &subject_ref, now);
        };
        for action in actions {
            match action {
                Action::Warn { days, canister, admins } => {
                    let event =
                        self.warning(days, canister, &store.config().runway_thresholds_days, now);
                    send(store, &admins, event);
                }
                Action::Retract { days } => retract(store, self.warning_ref(days)),
                Action::ReportFailure { canisters } => {
                    send(store, self.admins, self.failure(&canisters))
                }
                Action::RetractFailure => retract(store, self.failure_ref()),
            }
        }
    }

    fn warning_ref(&self, days: u32) -> String {
        format!("{}:{days}", self.id)
    }

    fn failure_ref(&self) -> String {
        format!("{}:unreadable", self.id)
    }

    fn outlook(&self, canister: Principal) -> &Outlook {
        let found = self.outlooks.iter().find(|(id, _)| *id == canister);
        &found.expect("an action names one of the project's canisters").1
    }

    /// `thresholds` are highest first.
    fn warning(&self, days: u32, canister: Principal, thresholds: &[u32], now: Timestamp) -> Event {
        let (name, outlook) = (self.name, self.outlook(canister));
        let dry_at = outlook.confirmed_dry_at(now).expect("a warning follows from a projection");
        let date = date(dry_at);
        let is_lowest = thresholds.last() == Some(&days);
        // A bell may show two lines only, so the long id comes last.
        let (state, advice) = if dry_at <= now {
            ("is out of cycles, as of", "now, or it will lose its data")
        } else if is_lowest {
            ("is about to run out of cycles, and will freeze around", "now")
        } else if thresholds.first() == Some(&days) {
            ("has cycles until about", "before then")
        } else {
            ("is running low on cycles, and will be dry around", "soon")
        };
        let body = format!("{name} {state} {date}. Top up canister {canister} {advice}.");

        let mut data = vec![
            ("threshold_days", days.to_string()),
            ("dry_on", date),
            ("dry_at", dry_at.to_string()),
        ];
        if let Some(sample) = outlook.sample {
            data.extend([
                ("cycles", sample.cycles.to_string()),
                ("burn_per_day", sample.burn_per_day.to_string()),
            ]);
        }
        Event {
            kind: "cycle_runway".into(),
            subject_ref: Some(self.warning_ref(days)),
            title: format!("Cycle runway · {days} day{}", if days == 1 { "" } else { "s" }),
            body: Some(body),
            level: is_lowest.then_some(Level::Urgent),
            ..self.event_about(canister, data)
        }
    }

    fn failure(&self, canisters: &[Principal]) -> Event {
        let failure =
            |canister| self.outlook(canister).failure.as_ref().expect("the canister is unreadable");
        let mut body = format!(
            "The cycles of {} cannot all be read, so a warning may come late or not at all.",
            self.name
        );
        for &canister in canisters.iter().take(MOST_NAMED) {
            let failure = failure(canister);
            let _ = write!(
                body,
                "\nCanister {canister}, since {}: {}",
                date(failure.since),
                failure.cause
            );
        }
        if canisters.len() > MOST_NAMED {
            let _ = write!(body, "\nAnd {} more.", canisters.len() - MOST_NAMED);
        }
        let data = vec![
            ("cause", failure(canisters[0]).cause.clone()),
            ("unreadable", canisters.len().to_string()),
        ];
        Event {
            kind: "cycle_watch_failed".into(),
            subject_ref: Some(self.failure_ref()),
            title: format!("Cannot read cycles · {}", self.name),
            body: Some(body),
            ..self.event_about(canisters[0], data)
        }
    }

    fn event_about(&self, canister: Principal, facts: Vec<(&str, String)>) -> Event {
        let who = [
            ("project_id", self.id.into()),
            ("project_name", self.name.into()),
            ("canister", canister.to_text()),
        ];
        let data = who.into_iter().chain(facts).map(|(key, value)| (key.to_owned(), value));
        Event { link: self.link.map(Into::into), data: Some(data.collect()), ..Event::default() }
    }
}

/// The day in UTC, as 2027-01-31.
fn date(time: Timestamp) -> String {
    let time = jiff::Timestamp::from_nanosecond(time.into()).expect("64 bits end in the year 2554");
    jiff::tz::Offset::UTC.to_datetime(time).date().to_string()
}
