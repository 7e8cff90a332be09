//! Checks of single fields. A reason names the limit and never quotes the input, since reasons are
//! kept in `rejects`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::RangeInclusive;

use candid::Principal;
use notify_types::text::is_unsafe;
use notify_types::{Done, Error, Timestamp, limits};

use crate::model::time::EARLIEST_MEANT;

/// A kind, a producer's name or a project's id.
pub fn name(field: &str, value: &str) -> Done {
    label(field, value, limits::NAME_BYTES)
}

/// A subject, a topic, a project's name or an idempotency key.
pub fn reference(field: &str, value: &str) -> Done {
    label(field, value, limits::REFERENCE_BYTES)
}

fn label(field: &str, value: &str, limit: usize) -> Done {
    if value.is_empty() || value.len() > limit {
        return Err(Error::invalid(field, format!("must be 1 to {limit} bytes")));
    }
    if value.contains(is_unsafe) {
        return Err(Error::invalid(field, "must have no control characters"));
    }
    Ok(())
}

/// Browsers drop tabs and newlines from a link and read `\` as `/`, so those could turn a harmless
/// start into another scheme or host.
pub fn link(field: &str, link: &str) -> Done {
    label(field, link, limits::LINK_BYTES)?;
    if link.contains('\\') {
        return Err(Error::invalid(field, "must have no backslashes"));
    }
    let after = |start: &str| {
        let (head, rest) = link.split_at_checked(start.len())?;
        head.eq_ignore_ascii_case(start).then_some(rest)
    };
    let has_host = |rest: &str| !rest.is_empty() && !rest.starts_with(['/', '?', '#', ' ']);
    let is_web = after("https://").or_else(|| after("http://")).is_some_and(has_host);
    let is_path = after("/").is_some_and(|rest| !rest.starts_with('/'));
    if !is_web && !is_path {
        let reason = "must be https://host…, http://host…, or a path with exactly one leading /";
        return Err(Error::invalid(field, reason));
    }
    Ok(())
}

pub fn at_most(field: &str, count: usize, limit: usize) -> Done {
    if count > limit {
        return Err(Error::invalid(field, format!("must have at most {limit} items")));
    }
    Ok(())
}

pub fn within<T: PartialOrd + Display>(field: &str, value: T, range: RangeInclusive<T>) -> Done {
    if !range.contains(&value) {
        return Err(Error::invalid(field, format!("must be {} to {}", range.start(), range.end())));
    }
    Ok(())
}

pub fn time(field: &str, time: Timestamp) -> Done {
    if time < EARLIEST_MEANT {
        let reason =
            "is before 2020; it must be in nanoseconds since 1970, not seconds or a duration";
        return Err(Error::invalid(field, reason));
    }
    Ok(())
}

pub fn signed_in(field: &str, principal: Principal) -> Done {
    if principal == Principal::anonymous() {
        return Err(Error::invalid(field, "must not be the anonymous principal"));
    }
    Ok(())
}

/// Up to `limit` signed-in principals. Returns each once, in the order given.
pub fn principals(
    field: &str,
    mut list: Vec<Principal>,
    limit: usize,
) -> Result<Vec<Principal>, Error> {
    at_most(field, list.len(), limit)?;
    list.iter().try_for_each(|&principal| signed_in(field, principal))?;
    let mut seen = BTreeSet::new();
    list.retain(|&principal| seen.insert(principal));
    Ok(list)
}

/// `rest` is the end of a list that a call had no budget for.
pub fn all_done(rest: &[Principal]) -> Done {
    if !rest.is_empty() {
        let what = "the work of one call; it did the start of the list, so send it again in halves";
        return Err(Error::AtCapacity { what: what.into() });
    }
    Ok(())
}
