//! A subnet shared between requests, which can run by the wall clock.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use tokio::task::AbortHandle;

use crate::Subnet;

const LIVE_ROUND: Duration = Duration::from_millis(100);

pub struct Instance {
    subnet: Mutex<Subnet>,
    progress: Mutex<Option<AbortHandle>>,
}

impl Default for Instance {
    fn default() -> Self {
        let mut subnet = Subnet::default();
        subnet.catches_up_on_idle_fees = false;
        Self { subnet: subnet.into(), progress: Mutex::default() }
    }
}

impl Instance {
    /// Works on the subnet off the threads that serve HTTP, since a round can take seconds.
    pub async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Subnet) -> T + Send + 'static,
    ) -> T {
        let instance = self.clone();
        let task = tokio::task::spawn_blocking(move || work(&mut instance.subnet.lock().unwrap()));
        task.await.expect("the subnet does not panic")
    }

    /// Also gives the time to sign: the wall clock, which agents compare it with, read before
    /// anything else can change the subnet, so that a later stamp never shows an older state.
    pub async fn stamped<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Subnet) -> T + Send + 'static,
    ) -> (T, u64) {
        self.with(|subnet| (work(subnet), wall_clock())).await
    }

    pub fn is_live(&self) -> bool {
        self.progress.lock().unwrap().is_some()
    }

    /// Brings the clock up to the present, and runs rounds unasked from now on.
    pub async fn start_progress(self: &Arc<Self>) {
        self.stop_progress();
        self.with(|subnet| {
            subnet.skip_to(wall_clock());
            subnet.tick();
        })
        .await;
        let instance = self.clone();
        let rounds = tokio::spawn(async move {
            let mut last = Instant::now();
            loop {
                tokio::time::sleep(LIVE_ROUND).await;
                // Adding the elapsed time keeps a clock that was set ahead running too.
                let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed();
                let round = move |subnet: &mut Subnet| {
                    subnet.skip_to(wall_clock().max(subnet.time() + elapsed.as_nanos() as u64));
                    subnet.tick();
                };
                instance.with(round).await;
            }
        });
        *self.progress.lock().unwrap() = Some(rounds.abort_handle());
    }

    pub fn stop_progress(&self) {
        if let Some(rounds) = self.progress.lock().unwrap().take() {
            rounds.abort();
        }
    }
}

pub fn wall_clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().expect("it is after 1970").as_nanos() as u64
}
