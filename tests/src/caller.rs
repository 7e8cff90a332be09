use candid::utils::{ArgumentDecoder, ArgumentEncoder};
use candid::{Principal, decode_args, encode_args};
use notify_types::{Event, Notification, Outcome, PageArgs, Receipt, Tally};
use pocket_ic::{RejectCode, RejectResponse, update_candid_as};

use crate::{World, operator};

/// A call that got a reject, not a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub code: RejectCode,
    pub message: String,
}

impl From<RejectResponse> for Refusal {
    fn from(reject: RejectResponse) -> Self {
        Self { code: reject.reject_code, message: reject.reject_message }
    }
}

/// Someone who calls notify. It has a method for each of `notify.did`, which panics on a reject;
/// [`try_update`](Self::try_update) and [`try_query`](Self::try_query) return the reject.
#[derive(Clone, Copy)]
pub struct Caller<'w> {
    /// What notify sees as the caller.
    pub principal: Principal,
    world: &'w World,
    is_puppet: bool,
}

impl<'w> Caller<'w> {
    pub(crate) fn by_ingress(world: &'w World, principal: Principal) -> Self {
        Self { principal, world, is_puppet: false }
    }

    pub(crate) fn through_puppet(world: &'w World, principal: Principal) -> Self {
        Self { principal, world, is_puppet: true }
    }

    pub fn update_raw(&self, method: &str, arg: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        let World { pic, notify } = self.world;
        if !self.is_puppet {
            return Ok(pic.update_call(*notify, self.principal, method, arg)?);
        }
        let (relayed,): (Result<Vec<u8>, (u32, String)>,) =
            update_candid_as(pic, self.principal, operator(), "relay", (notify, method, arg))
                .expect("the puppet relays the call");
        relayed.map_err(|(code, message)| Refusal {
            code: u64::from(code).try_into().expect("a reject code"),
            message,
        })
    }

    /// A canister can reach a query only as an update.
    pub fn query_raw(&self, method: &str, arg: Vec<u8>) -> Result<Vec<u8>, Refusal> {
        if self.is_puppet {
            return self.update_raw(method, arg);
        }
        Ok(self.world.pic.query_call(self.world.notify, self.principal, method, arg)?)
    }

    pub fn try_update<R>(&self, method: &str, args: impl ArgumentEncoder) -> Result<R, Refusal>
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        self.update_raw(method, encode(args)).map(|reply| decode(method, &reply))
    }

    pub fn try_query<R>(&self, method: &str, args: impl ArgumentEncoder) -> Result<R, Refusal>
    where
        R: for<'a> ArgumentDecoder<'a>,
    {
        self.query_raw(method, encode(args)).map(|reply| decode(method, &reply))
    }

    /// Sends an ingress message, which runs with the others in the next round.
    pub fn update_later(&self, method: &str, args: impl ArgumentEncoder) {
        let World { pic, notify } = self.world;
        pic.submit_call(*notify, self.principal, method, encode(args)).expect("it is let in");
    }

    /// An `append` that must pass the gate.
    #[track_caller]
    pub fn send(&self, recipient: Principal, event: Event) -> Receipt {
        self.append(recipient, event).expect("the event passes the gate")
    }

    /// An `append` that must make a new row. Returns its id.
    #[track_caller]
    pub fn add_row(&self, recipient: Principal, event: Event) -> u64 {
        match self.send(recipient, event).outcome {
            Outcome::Appended { id } => id,
            other => panic!("expected a new row, got {other:?}"),
        }
    }

    /// Every visible row of the caller's inbox, newest first, by a walk of all its pages.
    pub fn rows(&self) -> Vec<Notification> {
        self.walk(PageArgs { limit: Some(100), ..PageArgs::default() })
    }

    /// The rows of the page that `args` names, and of every page after it.
    pub fn walk(&self, mut args: PageArgs) -> Vec<Notification> {
        let mut rows = Vec::new();
        loop {
            let page = self.page(args);
            rows.extend(page.rows);
            if page.next.is_none() {
                return rows;
            }
            assert_ne!(page.next, args.cursor, "the walk does not move on");
            args.cursor = page.next;
        }
    }

    /// Runs rounds until one of the caller's jobs has finished, and returns its tally.
    #[track_caller]
    pub fn finish(&self, job: u64) -> Tally {
        let read = || self.job(job).expect("the job is the caller's");
        self.world.tick_until("the job has finished", || read().finished);
        read().tally
    }
}

fn encode(args: impl ArgumentEncoder) -> Vec<u8> {
    encode_args(args).expect("arguments encode")
}

fn decode<R: for<'a> ArgumentDecoder<'a>>(method: &str, reply: &[u8]) -> R {
    decode_args(reply).unwrap_or_else(|error| panic!("the reply of {method}: {error:?}"))
}
