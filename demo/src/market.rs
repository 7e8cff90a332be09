//! What the marketplace has to say, in the terminal and on the page alike.

use candid::Principal;
use notify_client::event;
use notify_types::{Event, Level};

pub const PRODUCER: &str = "market";

pub fn export_finished() -> Event {
    event("export_finished", "Your export is ready")
        .subject("export:7")
        .body("Sales for December, 1,204 rows, as CSV.")
        .link("/exports/7")
        .into()
}

pub fn claim(buyer: Principal) -> Event {
    event("claim", "Tidal Glass was claimed")
        .subject("drop:tidal-glass")
        .body("A collector claimed an edition.")
        .tally_body("{count} editions have been claimed.")
        .link("/drops/tidal-glass")
        .actor(buyer)
        .into()
}

pub fn payout() -> Event {
    event("payout", "Payout sent")
        .subject("payout:31")
        .body("42.5 ICP is on its way to your wallet.")
        .link("/payouts/31")
        .into()
}

pub fn review() -> Event {
    event("review", "New five-star review")
        .subject("drop:tidal-glass")
        .body("“The colours are even better in print.”")
        .link("/drops/tidal-glass#reviews")
        .level(Level::Low)
        .into()
}

/// Six kinds of news from one vendor: one more than a source may have unread.
pub fn vendor_news() -> [Event; 6] {
    [
        ("order_accepted", "The print shop accepted your order"),
        ("proof_done", "A proof is ready to check"),
        ("message", "The print shop sent a message"),
        ("invoice", "An invoice is due"),
        ("order_shipped", "Your prints have shipped"),
        ("price_changed", "The print shop changed its prices"),
    ]
    .map(|(kind, title)| event(kind, title).subject("vendor:42").link("/vendors/42").into())
}
