//! The token bucket, in whole numbers, so that it never drifts.

use notify_types::{Done, Error, Rate, Timestamp};

use crate::model::time::DAY;
use crate::storage::Bucket;

/// So high that only a runaway meets it.
pub const DEFAULT: Rate = Rate { burst: 20_000, per_day: 5_000_000 };

pub fn full(Rate { burst, per_day }: Rate, now: Timestamp) -> Bucket {
    let tokens = burst.into();
    Bucket { burst, per_day, tokens, fraction: 0, filled_at: now, refused: 0, refused_since: 0 }
}

/// Tokens already spent stay spent, up to the new burst.
pub fn change(bucket: &mut Bucket, rate: Rate, now: Timestamp) {
    refill(bucket, now);
    let spent = u64::from(bucket.burst) - bucket.tokens;
    (bucket.burst, bucket.per_day) = (rate.burst, rate.per_day);
    bucket.tokens = u64::from(rate.burst).saturating_sub(spent).max(bucket.tokens);
    add(bucket, 0);
}

pub fn take(bucket: &mut Bucket, now: Timestamp) -> Done {
    refill(bucket, now);
    if bucket.tokens > 0 {
        bucket.tokens -= 1;
        bucket.refused = 0;
        return Ok(());
    }
    let retry_at = now + (DAY - bucket.fraction).div_ceil(bucket.per_day.into());
    Err(refuse(bucket, retry_at, None, now))
}

/// Counts a refusal for the rate, or for the quota named.
pub fn refuse(
    bucket: &mut Bucket,
    retry_at: Timestamp,
    quota: Option<&str>,
    now: Timestamp,
) -> Error {
    if bucket.refused == 0 {
        bucket.refused_since = now;
    }
    bucket.refused += 1;
    Error::RateLimited {
        retry_at,
        suppressed: bucket.refused,
        since: bucket.refused_since,
        quota: quota.map(Into::into),
    }
}

pub fn give_back(bucket: &mut Bucket) {
    add(bucket, 1);
}

fn refill(bucket: &mut Bucket, now: Timestamp) {
    let elapsed = now.saturating_sub(bucket.filled_at);
    let gained = u128::from(elapsed) * u128::from(bucket.per_day) + u128::from(bucket.fraction);
    bucket.filled_at += elapsed;
    bucket.fraction = (gained % u128::from(DAY)) as u64;
    add(bucket, (gained / u128::from(DAY)) as u64);
}

fn add(bucket: &mut Bucket, tokens: u64) {
    bucket.tokens += tokens;
    if bucket.tokens >= u64::from(bucket.burst) {
        (bucket.tokens, bucket.fraction) = (bucket.burst.into(), 0);
    }
}
