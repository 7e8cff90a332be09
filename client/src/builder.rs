use std::time::Duration;

use candid::Principal;
use notify_types::{Audience, Event, Level, Timestamp};

/// Starts an event. `kind` says what happened, such as `order_shipped`; `title` is what people read.
///
/// ```
/// use notify_client::{Event, Level, event};
///
/// let shipped: Event = event("order_shipped", "Your order is on its way")
///     .subject("order:42")
///     .link("/orders/42")
///     .level(Level::Low)
///     .data("carrier", "DHL")
///     .into();
/// assert_eq!(shipped.subject_ref.as_deref(), Some("order:42"));
/// ```
pub fn event(kind: impl Into<String>, title: impl Into<String>) -> EventBuilder {
    EventBuilder(Event { kind: kind.into(), title: title.into(), ..Event::default() })
}

/// The members of one of this producer's topics.
pub fn topic(name: impl Into<String>) -> Audience {
    Audience::Topic(name.into())
}

/// An event in the making. Everything that takes an [`Event`] takes this too.
#[derive(Clone, Debug)]
#[must_use = "an event does nothing until it is sent"]
pub struct EventBuilder(Event);

impl EventBuilder {
    /// What the event is about, such as `order:42`. Coalescing and retraction go by it.
    pub fn subject(mut self, subject_ref: impl Into<String>) -> Self {
        self.0.subject_ref = Some(subject_ref.into());
        self
    }

    /// Plain text under the title.
    pub fn body(mut self, body: impl Into<String>) -> Self {
        self.0.body = Some(body.into());
        self
    }

    /// Shown instead of the body once the row has coalesced; `{count}` becomes the number of
    /// events, and `{actors}` the number of people.
    pub fn tally_body(mut self, tally_body: impl Into<String>) -> Self {
        self.0.tally_body = Some(tally_body.into());
        self
    }

    /// `https://…`, `http://…`, or a path with one leading `/`.
    pub fn link(mut self, link: impl Into<String>) -> Self {
        self.0.link = Some(link.into());
        self
    }

    /// `Normal` unless set, and lowered to the producer's cap.
    pub fn level(mut self, level: Level) -> Self {
        self.0.level = Some(level);
        self
    }

    /// Who did it. A topic fan-out passes the actor over.
    pub fn actor(mut self, actor: Principal) -> Self {
        self.0.actor = Some(actor);
        self
    }

    /// Adds a pair for the app that shows the row.
    pub fn data(mut self, key: impl Into<String>, value: impl ToString) -> Self {
        self.0.data.get_or_insert_default().push((key.into(), value.to_string()));
        self
    }

    /// When the row goes, read or not, in nanoseconds since 1970.
    pub fn expires_at(mut self, time: Timestamp) -> Self {
        self.0.expires_at = Some(time);
        self
    }

    /// How long from now until the row goes. Time spent in the outbox counts.
    pub fn expires_in(self, lifetime: Duration) -> Self {
        let nanos = u64::try_from(lifetime.as_nanos()).unwrap_or(u64::MAX);
        self.expires_at(ic_cdk::api::time().saturating_add(nanos))
    }

    /// Makes a second event with this key, within 24 hours, change nothing. The outbox's retries
    /// need no key, so this is for code that may itself report one thing twice.
    pub fn idempotency_key(mut self, key: impl Into<String>) -> Self {
        self.0.idempotency_key = Some(key.into());
        self
    }
}

impl From<EventBuilder> for Event {
    fn from(builder: EventBuilder) -> Self {
        builder.0
    }
}
