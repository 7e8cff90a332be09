//! Every exported method, called by every kind of caller, by ingress and from a canister.

use std::collections::BTreeSet;

use candid::utils::ArgumentEncoder;
use candid::{Principal, Reserved, decode_one, encode_args};

use crate::interface::{TIMER_EXECUTOR, exported_methods};
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Anonymous,
    Stranger,
    /// Has an inbox, and administers the shop's project.
    User,
    Delegate,
    Owner,
    OtherOwner,
    Operator,
    Controller,
}
use Kind::*;

const ANYONE: &[Kind] =
    &[Anonymous, Stranger, User, Delegate, Owner, OtherOwner, Operator, Controller];
const SIGNED_IN: &[Kind] = &[Stranger, User, Delegate, Owner, OtherOwner, Operator, Controller];
const SENDERS: &[Kind] = &[Delegate, Owner, OtherOwner];
const OWNERS: &[Kind] = &[Owner, OtherOwner];
const OPERATORS: &[Kind] = &[Operator, Controller];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Answer {
    Served,
    Unauthorized,
    Null,
    Reject,
}

pub struct Method {
    pub name: &'static str,
    /// Valid, and harmless to the other calls of the table.
    pub arg: Vec<u8>,
    allowed: &'static [Kind],
    /// What the method itself gives everyone else.
    denial: Answer,
}

const ACCEPT: &str = "accept_delegation";

/// `job` is one of the shop's.
#[rustfmt::skip]
pub fn methods(job: u64, notify: Principal) -> Vec<Method> {
    use Answer::{Null, Reject, Unauthorized};
    fn row(name: &'static str, allowed: &'static [Kind], denial: Answer, args: impl ArgumentEncoder) -> Method {
        Method { name, arg: encode_args(args).unwrap(), allowed, denial }
    }
    let (never, first, some) = (None::<Timestamp>, None::<String>, users([50]));
    vec![
        row("unread_count",     SIGNED_IN, Reject,       ()),
        row("page",             SIGNED_IN, Reject,       (PageArgs::default(),)),
        row("earlier",          SIGNED_IN, Reject,       (1u64,)),
        row("mark_read",        SIGNED_IN, Reject,       ([1u64], never)),
        row("mark_all_read",    SIGNED_IN, Reject,       (never,)),
        row("dismiss",          SIGNED_IN, Reject,       ([1u64], never)),
        row("clear_read",       SIGNED_IN, Reject,       ()),
        row("preferences",      SIGNED_IN, Reject,       ()),
        row("set_quiet_hours",  SIGNED_IN, Unauthorized, (siesta(),)),
        row("mute",             SIGNED_IN, Unauthorized, (mute_kind("like"),)),
        row("unmute",           SIGNED_IN, Unauthorized, (mute_kind("like"),)),
        row("erase_inbox",      SIGNED_IN, Reject,       ()),

        row("append",           SENDERS,   Unauthorized, (user(50), note("s"))),
        row("append_batch",     SENDERS,   Unauthorized, (batch(user(50), [note("s")]),)),
        row("fan_out",          SENDERS,   Unauthorized, (to_users([50]), note("s"))),
        row("retract",          SENDERS,   Unauthorized, (to_users([50]), "s")),
        row("submit",           SENDERS,   Unauthorized, (Vec::<Operation>::new(), None::<Vec<u64>>)),
        row("job",              &[Delegate, Owner], Null, (job,)),
        row("add_members",      SENDERS,   Unauthorized, ("topic", &some)),
        row("remove_members",   SENDERS,   Unauthorized, ("topic", &some)),
        row("members",          SENDERS,   Reject,       ("topic", None::<Principal>)),
        row("delete_topic",     SENDERS,   Unauthorized, ("topic",)),
        row("watch_project",    SENDERS,   Unauthorized, (project("other", vec![notify]),)),
        row("unwatch_project",  SENDERS,   Unauthorized, ("other",)),
        row("projects",         SENDERS,   Reject,       (&first,)),
        row("runway",           &[User, Delegate, Owner, Operator, Controller], Null, ("shop", "site")),

        row("add_delegates",    OWNERS,    Unauthorized, (&some[..0],)),
        row("remove_delegates", OWNERS,    Unauthorized, (&some,)),
        row("delegates",        &[Owner, Operator, Controller], Reject, ("shop", None::<Principal>)),
        row(ACCEPT,             &[Delegate, Owner], Unauthorized, ("shop",)),

        row("set_producer",     OPERATORS, Unauthorized, (producer_args("other"),)),
        row("remove_producer",  OPERATORS, Unauthorized, ("other",)),
        row("purge_producer",   OPERATORS, Unauthorized, ("other",)),
        row("clear_strangers",  OPERATORS, Unauthorized, (START - nanos(DAY), Some(START - nanos(HOUR)))),
        row("assign_canister",  OPERATORS, Unauthorized, (notify, "shop")),
        row("producers",        OPERATORS, Reject,       (&first,)),
        row("rejects",          OPERATORS, Reject,       ()),
        row("settings",         OPERATORS, Reject,       ()),
        row("update_settings",  OPERATORS, Unauthorized, (Settings::default(),)),

        row("http_request",     ANYONE,    Reject,       (get("/metrics"),)),
        row(TIMER_EXECUTOR,     &[],       Reject,       ()),
    ]
}

impl Method {
    #[track_caller]
    fn check(&self, kind: Kind, route: &str, reply: Result<Vec<u8>, Refusal>) {
        let context = format!("{} by {kind:?} {route}: {reply:?}", self.name);
        let answer = match (&reply, self.denial) {
            (Err(_), _) => Answer::Reject,
            (Ok(reply), Answer::Null) => decode_one::<Option<Reserved>>(reply)
                .unwrap()
                .map_or(Answer::Null, |_| Answer::Served),
            (Ok(reply), Answer::Unauthorized) => match decode_one(reply).unwrap() {
                Ok::<Reserved, _>(_) => Answer::Served,
                Err(Error::Unauthorized { .. }) => Answer::Unauthorized,
                // It has the role, but the canister named is the shop's to watch.
                Err(Error::Invalid { .. })
                    if (self.name, kind) == ("watch_project", OtherOwner) =>
                {
                    Answer::Served
                }
                Err(other) => panic!("{other} for {context}"),
            },
            (Ok(_), _) => Answer::Served,
        };
        let expected = if self.allowed.contains(&kind) { Answer::Served } else { self.denial };
        assert_eq!(answer, expected, "{context}");
    }
}

/// Gives a principal each role, and returns the table of methods.
fn cast<'w>(world: &'w World, caller_of: impl Fn(Kind) -> Caller<'w>) -> Vec<Method> {
    let principal_of = |kind| caller_of(kind).principal;
    let shop = world.register("shop");
    shop.add_delegates(&[principal_of(Delegate)]).unwrap();
    caller_of(Delegate).accept_delegation("shop").unwrap();
    shop.send(principal_of(User), note("welcome"));
    let job = publish(shop, "fans", note("news"));
    let admins = vec![principal_of(User)];
    shop.watch_project(Project { admins, ..project("site", vec![world.notify]) }).unwrap();

    world.register_with(ProducerArgs::new("shop", principal_of(Owner)));
    world.register_with(ProducerArgs::new("blog", principal_of(OtherOwner)));
    let operators = Some(vec![principal_of(Operator)]);
    world.operator().update_settings(Settings { operators, ..Settings::default() }).unwrap();
    let controllers = vec![operator(), principal_of(Controller)];
    world.pic.set_controllers(world.notify, Some(operator()), controllers).unwrap();
    methods(job, world.notify)
}

#[test]
fn every_exported_method_has_a_row() {
    let rows: BTreeSet<_> = methods(0, user(0)).iter().map(|row| row.name.to_owned()).collect();
    assert_eq!(rows, exported_methods().into_iter().map(|(name, _)| name).collect());
}

/// No `inspect_message` stands before these calls, so each method is seen to check for itself.
#[test]
fn from_a_canister_each_method_serves_its_roles_alone() {
    let world = World::new();
    let puppets: Vec<_> = SIGNED_IN.iter().map(|&kind| (kind, world.install_puppet())).collect();
    let puppet_of = |wanted| puppets.iter().find(|(kind, _)| *kind == wanted).unwrap().1;

    for method in cast(&world, |kind| world.through(puppet_of(kind))) {
        for &(kind, puppet) in &puppets {
            let reply = world.through(puppet).update_raw(method.name, method.arg.clone());
            method.check(kind, "from a canister", reply);
        }
    }
}

#[test]
fn by_ingress_each_method_serves_its_roles_and_the_rest_are_turned_away() {
    let world = World::new();
    let principal_of = |kind| match kind {
        Anonymous => Principal::anonymous(),
        _ => principal(&format!("{kind:?}")),
    };
    let exported = exported_methods();

    for method in cast(&world, |kind| world.caller(principal_of(kind))) {
        for &kind in ANYONE {
            let (sender, name) = (principal_of(kind), method.name);
            if exported.contains(&(name.into(), true)) {
                method.check(
                    kind,
                    "by query",
                    world.caller(sender).query_raw(name, method.arg.clone()),
                );
            }
            // Wallets send queries as updates, so every method is tried as one.
            match world.pic.submit_call(world.notify, sender, name, method.arg.clone()) {
                Ok(message) => {
                    // These look at their arguments to decide, which `inspect_message` does not.
                    let decides_later = method.denial == Answer::Null
                        || name == ACCEPT
                        || (name, kind) == ("delegates", OtherOwner);
                    let may_enter = method.allowed.contains(&kind) || decides_later;
                    assert!(may_enter, "{name} let {kind:?} in");
                    method.check(
                        kind,
                        "by ingress",
                        world.pic.await_call(message).map_err(Into::into),
                    );
                }
                // Anyone may read the metrics, but the anonymous may not make notify pay for that.
                Err(_) if name == "http_request" && kind == Anonymous => {}
                Err(reject) => {
                    assert!(!method.allowed.contains(&kind), "{name}, {kind:?}: {reject}")
                }
            }
        }
    }
    let recorded = world.operator().rejects();
    assert!(recorded.iter().all(|reject| !reject.reason.contains("unauthorized")), "{recorded:?}");
}

#[test]
fn rule_1_1_the_anonymous_principal_is_told_to_sign_in() {
    let world = World::new();
    let (nobody, exported) = (world.caller(Principal::anonymous()), exported_methods());
    for method in methods(0, world.notify).into_iter().filter(|row| row.allowed == SIGNED_IN) {
        let mut replies = vec![nobody.update_raw(method.name, method.arg.clone())];
        if exported.contains(&(method.name.into(), true)) {
            replies.push(nobody.query_raw(method.name, method.arg));
        }
        for reply in replies {
            let message = reply.unwrap_err().message;
            assert!(message.to_lowercase().contains("sign in"), "{}: {message}", method.name);
        }
    }
}
