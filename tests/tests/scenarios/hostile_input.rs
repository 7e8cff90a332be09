//! Bytes that are not the Candid that a method expects, and Candid that is but looks unusual.

use candid::utils::{ArgumentDecoder, ArgumentEncoder, decode_args_with_config};
use candid::{DecoderConfig, Principal, decode_one, encode_args};

use crate::access::methods;
use crate::support::*;

/// A canister with every role. No `inspect_message` shields a method from its calls.
fn insider(world: &World) -> Caller<'_> {
    let puppet = world.install_puppet();
    world.register_with(ProducerArgs::new("shop", puppet));
    let operators = Some(vec![puppet]);
    world.operator().update_settings(Settings { operators, ..Settings::default() }).unwrap();
    world.through(puppet)
}

/// The name and a valid argument of each method that takes one.
fn methods_with_arguments(world: &World) -> impl Iterator<Item = (&'static str, Vec<u8>)> {
    let rows = methods(0, world.notify).into_iter().map(|method| (method.name, method.arg));
    rows.filter(|(_, arg)| *arg != encode_args(()).unwrap())
}

/// A message in its parts. Every count and type number in these tests fits one byte.
struct Message {
    /// Each type's bytes, and the places in them that refer to a type.
    table: Vec<(Vec<u8>, Vec<usize>)>,
    argument_types: Vec<u8>,
    values: Vec<u8>,
}

const OPT: u8 = 0x6e;
const VEC: u8 = 0x6d;
const RECORD: u8 = 0x6c;
const NULL: u8 = 0x7f;
const RESERVED: u8 = 0x70;

impl Message {
    fn parse(bytes: &[u8]) -> Self {
        let mut rest = &bytes[5..];
        let mut parse_type = |_| {
            let mut references = vec![1];
            if ![OPT, VEC].contains(&rest[0]) {
                references.clear();
                for _field in 0..rest[1] {
                    let id = references.last().map_or(2, |last| last + 1);
                    references.push(id + rest[id..].iter().position(|&b| b < 0x80).unwrap() + 1);
                }
            }
            let end = references.last().map_or(2, |last| last + 1);
            (rest.split_off(..end).unwrap().to_vec(), references)
        };
        let table = (0..bytes[4]).map(&mut parse_type).collect();
        let (argument_types, values) = rest[1..].split_at(rest[0].into());
        Self { table, argument_types: argument_types.into(), values: values.into() }
    }

    fn bytes(&self) -> Vec<u8> {
        let table: Vec<u8> = self.table.iter().flat_map(|(bytes, _)| bytes.clone()).collect();
        let (types, arguments) = (self.table.len() as u8, self.argument_types.len() as u8);
        [b"DIDL", &[types][..], &table, &[arguments], &self.argument_types, &self.values].concat()
    }

    fn with_table_reversed(mut self) -> Self {
        let types = self.table.len() as u8;
        let renumber = |reference: &mut u8| {
            if *reference < types {
                *reference = types - 1 - *reference;
            }
        };
        for (bytes, references) in &mut self.table {
            references.iter().for_each(|&place| renumber(&mut bytes[place]));
        }
        self.argument_types.iter_mut().for_each(renumber);
        self.table.reverse();
        self
    }

    /// `types` is given the number of the first of them, which is the new argument's type.
    fn with_extra_argument(mut self, types: fn(u8) -> Vec<Vec<u8>>, value: &[u8]) -> Self {
        let first = self.table.len() as u8;
        self.table.extend(types(first).into_iter().map(|bytes| (bytes, vec![])));
        self.argument_types.push(first);
        self.values.extend(value);
        self
    }
}

#[test]
fn truncated_and_mistyped_candid_is_rejected_by_every_method() {
    let world = World::new();
    let insider = insider(&world);
    for (method, valid) in methods_with_arguments(&world) {
        let cuts = [3, 4, valid.len() / 2, valid.len() - 1].map(|end| valid[..end].to_vec());
        let with_trailing_bytes = [&valid[..], &[0]].concat();
        for arg in cuts.into_iter().chain([with_trailing_bytes, b"{\"json\": 1}".into()]) {
            let reply = insider.update_raw(method, arg.clone());
            assert!(reply.is_err(), "{method} took {arg:x?}");
        }
    }
    insider
        .update_raw("append", candid(r#"("aaaaa-aa", record { kind = "k"; title = "t" })"#))
        .unwrap_err();
    insider
        .update_raw("append", candid(r#"(principal "aaaaa-aa", record { kind = "k" })"#))
        .unwrap_err();
    assert_eq!(world.metric("notify_rows"), 0);
    assert_eq!(producer(&world, "shop").last_seen, None);
}

/// What a method may spend on refusing: a quarter of a percent of what an update may run.
const CHEAP: u128 = 100_000_000;

#[track_caller]
fn assert_refused_cheaply(world: &World, caller: Caller, method: &str, arg: Vec<u8>, bomb: &str) {
    let spent = cycles_spent_working(world, || {
        assert!(caller.update_raw(method, arg).is_err(), "{method} took {bomb}");
    });
    assert!(spent < CHEAP, "{method} spent {spent} cycles on {bomb}");
}

#[test]
fn decoding_bombs_are_refused_cheaply_by_every_method() {
    const FOUR_BILLION: &[u8] = &[0xff, 0xff, 0xff, 0xff, 0x0f];
    let deep = [vec![1; 20_000], vec![0]].concat();
    let wide = [&[0xe8, 0x07][..], &[0xe8, 0x07].repeat(1000)].concat();
    type Types = fn(u8) -> Vec<Vec<u8>>;
    let bombs: [(&str, Types, &[u8]); 7] = [
        ("vec null", |_| vec![vec![VEC, NULL]], FOUR_BILLION),
        ("vec reserved", |_| vec![vec![VEC, RESERVED]], FOUR_BILLION),
        ("vec record {}", |n| vec![vec![VEC, n + 1], vec![RECORD, 0]], FOUR_BILLION),
        ("vec vec null", |n| vec![vec![VEC, n + 1], vec![VEC, NULL]], &wide),
        ("a record that holds itself", |n| vec![vec![RECORD, 1, 0, n]], &[]),
        ("opt, 20,000 deep", |n| vec![vec![OPT, n]], &deep),
        ("vec, 20,000 deep", |n| vec![vec![VEC, n]], &deep),
    ];

    let world = World::new();
    let insider = insider(&world);
    for (method, valid) in methods_with_arguments(&world) {
        for (bomb, types, value) in bombs {
            let arg = Message::parse(&valid).with_extra_argument(types, value).bytes();
            assert_refused_cheaply(&world, insider, method, arg, bomb);
        }
        let types = [b"DIDL", FOUR_BILLION].concat();
        assert_refused_cheaply(&world, insider, method, types, "four billion types");
    }

    // Lists that claim more items than their message holds.
    let none = Vec::<Principal>::new;
    for (method, mut arg) in [
        ("append_batch", encode_args((batch(user(1), []),)).unwrap()),
        ("add_members", encode_args(("fans", none())).unwrap()),
        ("add_delegates", encode_args((none(),)).unwrap()),
    ] {
        arg.splice(arg.len() - 1.., FOUR_BILLION.iter().copied());
        assert_refused_cheaply(&world, insider, method, arg, "four billion items");
    }
    insider.add_row(user(1), note("still works"));
}

#[test]
fn any_valid_encoding_of_the_arguments_gives_the_same_row() {
    let world = World::new();
    let (shop, ada) = (world.register("shop"), user(1));
    let sent = || event("k", "s").titled("t").at_level(Level::Low);
    let fields = r#"kind = "k"; subject_ref = opt "s"; title = "t"; level = opt variant { Low }"#;
    let row_from = |method: &str, arg: Vec<u8>| {
        world.user(1).erase_inbox();
        shop.update_raw(method, arg).unwrap();
        Notification { id: 0, first_at: 0, created_at: 0, ..only_row(world.user(1)) }
    };
    let expected = row_from("append", encode_args((ada, sent())).unwrap());

    let ada_text = format!("principal \"{ada}\"");
    for (method, usual, text) in [
        ("append", encode_args((ada, sent())), format!("({ada_text}, EVENT)")),
        (
            "append_batch",
            encode_args((batch(ada, [sent()]),)),
            format!("(vec {{ record {{ recipient = {ada_text}; event = EVENT; priority = 3 }} }})"),
        ),
        (
            "fan_out",
            encode_args((to_users([1]), sent())),
            format!("(variant {{ Recipients = vec {{ {ada_text} }} }}, EVENT)"),
        ),
    ] {
        let usual = usual.unwrap();
        let with_fields =
            |more| candid(&text.replace("EVENT", &format!("record {{ {fields}{more} }}")));
        let title = usual.windows(2).position(|bytes| bytes == b"\x01t").unwrap();
        for (encoding, arg) in [
            ("absent optional fields", with_fields("")),
            ("fields of type null", with_fields("; body = null; actor = null")),
            ("extra fields", with_fields(r#"; a = 1; later = opt vec { "x" }; zzzz = record {}"#)),
            ("a reordered type table", Message::parse(&usual).with_table_reversed().bytes()),
            (
                "an extra argument",
                Message::parse(&usual).with_extra_argument(|_| vec![vec![OPT, NULL]], &[1]).bytes(),
            ),
            ("a padded length", [&usual[..title], &[0x81, 0], &usual[title + 1..]].concat()),
        ] {
            assert_eq!(row_from(method, arg), expected, "{method} with {encoding}");
        }
    }
}

#[test]
fn optional_arguments_and_fields_may_be_left_out() {
    let world = World::new();
    let ada = world.user(1);
    let id = world.register("shop").add_row(user(1), note("first"));
    world.caller(owner("shop")).send(user(1), note("second"));

    let page = ada.query_raw("page", candid("(record {})")).unwrap();
    assert_eq!(decode_one::<Page>(&page).unwrap().rows, inbox(ada));
    assert_eq!(ada.try_update("mark_read", ([id],)), Ok((Change { changed: 1, unread: 1 },)));
    assert_eq!(ada.try_update("mark_all_read", ()), Ok((Change { changed: 1, unread: 0 },)));
}

/// Changes each byte of the values in turn. Where the candid crate cannot read the result, notify
/// must reject it; where it can, notify must do what it does for the usual encoding of the same.
fn assert_decodes_as_candid_does<A, Effect>(args: A, effect: impl Fn(Vec<u8>) -> Option<Effect>)
where
    A: ArgumentEncoder + for<'a> ArgumentDecoder<'a>,
    Effect: PartialEq + std::fmt::Debug,
{
    let valid = encode_args(args).unwrap();
    let mut config = DecoderConfig::new();
    config.set_decoding_quota(100_000);
    for place in valid.len() - Message::parse(&valid).values.len()..valid.len() {
        for flip in [0x01, 0x02, 0x80] {
            let mut changed = valid.clone();
            changed[place] ^= flip;
            let decoded = decode_args_with_config::<A>(&changed, &config).ok();
            let expected = decoded.map(|args| effect(encode_args(args).unwrap()).unwrap());
            assert_eq!(effect(changed), expected, "byte {place} ^ {flip:#x}");
        }
    }
}

#[test]
fn damaged_arguments_are_read_as_the_candid_crate_reads_them() {
    let world = World::new();
    let reader = world.caller(Principal::from_slice(&[7]));
    let shop = world.register("shop");
    let event = event("k", "s").titled("t").saying("b").linking("/l").at_level(Level::Low);
    let event = event.by(reader.principal).carrying(pairs(&[("x", "y")])).expiring(u64::MAX);

    assert_decodes_as_candid_does((reader.principal, event), |arg| {
        let answer: AppendResult = decode_one(&shop.update_raw("append", arg).ok()?).unwrap();
        let rows = reader.rows().into_iter();
        reader.erase_inbox();
        let timeless = |row| Notification { id: 0, first_at: 0, created_at: 0, ..row };
        Some((answer.err(), rows.map(timeless).collect::<Vec<_>>()))
    });

    send_all(shop, reader.principal, notes(0..5));
    let args = PageArgs { cursor: Some(u64::MAX), limit: Some(2), unread_only: Some(true) };
    assert_decodes_as_candid_does((args,), |arg| reader.query_raw("page", arg).ok());
}
