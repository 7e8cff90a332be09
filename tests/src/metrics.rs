use candid::Principal;
use notify_types::HttpRequest;

use crate::World;

/// The page at `/metrics`, as it was at one moment.
pub struct Metrics {
    pub text: String,
}

impl Metrics {
    /// The value of a series, named as on the page: `notify_outcomes_total{outcome="muted"}`.
    #[track_caller]
    pub fn get(&self, series: &str) -> u128 {
        let Some((_, value)) = self.samples().find(|(name, _)| *name == series) else {
            panic!("no series {series} in:\n{}", self.text)
        };
        value as u128
    }

    /// Each series with its value.
    pub fn samples(&self) -> impl Iterator<Item = (&str, f64)> {
        self.text.lines().filter(|line| !line.starts_with('#')).map(|line| {
            let (series, rest) = line.split_once(' ').expect("a series and a value");
            let value = rest.split_once(' ').map_or(rest, |(value, _timestamp)| value);
            (series, value.parse().expect("a number"))
        })
    }
}

impl World {
    pub fn metrics(&self) -> Metrics {
        let request = HttpRequest { method: "GET".into(), url: "/metrics".into() };
        let response = self.caller(Principal::anonymous()).http_request(request);
        assert_eq!(response.status_code, 200);
        Metrics { text: String::from_utf8(response.body).expect("metrics are UTF-8") }
    }

    /// See [`Metrics::get`].
    #[track_caller]
    pub fn metric(&self, series: &str) -> u128 {
        self.metrics().get(series)
    }
}
