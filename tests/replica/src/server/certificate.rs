//! The subnet's keys, and the certificates signed with them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use candid::{Nat, Principal};
use ciborium::tag::Required;
use ic_certification::{Certificate, HashTree, empty, fork, labeled, leaf};
use serde::Serialize;
use serde_bytes::Bytes;

use crate::Answer;
use crate::subnet::{MessageId, canister_id};

/// The DER header of a BLS12-381 public key in G2.
const BLS_KEY_HEADER: &[u8] = b"\x30\x81\x82\x30\x1d\x06\x0d\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\
\x03\x01\x02\x01\x06\x0c\x2b\x06\x01\x04\x01\x82\xdc\x7c\x05\x03\x02\x01\x03\x61\x00";

/// The same in every run, and no secret: they vouch for nothing but a test.
pub static KEYS: LazyLock<Keys> = LazyLock::new(|| {
    let root = ic_verify_bls_signature::PrivateKey::deserialize(&[7; 32]).expect("it is in range");
    let root_key = [BLS_KEY_HEADER, &root.public_key().serialize()].concat();
    let node = ic_ed25519::PrivateKey::generate_from_seed(b"stand-in node");
    let node_key = node.public_key().serialize_rfc8410_der();
    Keys {
        subnet_id: Principal::self_authenticating(&root_key),
        node_id: Principal::self_authenticating(&node_key),
        root,
        root_key,
        node,
        node_key,
    }
});

pub struct Keys {
    root: ic_verify_bls_signature::PrivateKey,
    pub root_key: Vec<u8>,
    pub subnet_id: Principal,
    pub node: ic_ed25519::PrivateKey,
    node_key: Vec<u8>,
    pub node_id: Principal,
}

/// The subnet holds every canister id.
pub fn canister_range() -> [Principal; 2] {
    [canister_id(0), canister_id(u64::MAX)]
}

/// The part of the state tree that one certificate shows. Nothing in it is pruned.
#[derive(Default)]
pub struct StateTree {
    value: Option<Vec<u8>>,
    children: BTreeMap<Vec<u8>, StateTree>,
}

impl StateTree {
    pub fn insert(&mut self, path: &[&[u8]], value: impl Into<Vec<u8>>) {
        let node =
            path.iter().fold(self, |node, name| node.children.entry(name.to_vec()).or_default());
        node.value = Some(value.into());
    }

    pub fn insert_subnet(&mut self) {
        let (subnet, node) = (KEYS.subnet_id.as_slice(), KEYS.node_id.as_slice());
        let [first, last] = canister_range();
        let ranges = cbor(&[[Bytes::new(first.as_slice()), Bytes::new(last.as_slice())]]);
        self.insert(&[b"canister_ranges", subnet, first.as_slice()], &*ranges);
        self.insert(&[b"subnet", subnet, b"canister_ranges"], ranges);
        self.insert(&[b"subnet", subnet, b"public_key"], &*KEYS.root_key);
        self.insert(&[b"subnet", subnet, b"type"], "application");
        self.insert(&[b"subnet", subnet, b"node", node, b"public_key"], &*KEYS.node_key);
    }

    pub fn insert_request(&mut self, id: &MessageId, answer: Option<&Answer>) {
        let mut set = |name: &str, value: &[u8]| {
            self.insert(&[b"request_status", id, name.as_bytes()], value);
        };
        match answer {
            None => set("status", b"processing"),
            Some(Ok(reply)) => {
                set("status", b"replied");
                set("reply", reply);
            }
            Some(Err(reject)) => {
                set("status", b"rejected");
                set("reject_code", &leb128(reject.code() as u64));
                set("reject_message", reject.message.as_bytes());
                set("error_code", reject.error_code.to_string().as_bytes());
            }
        }
    }

    pub fn certify(mut self, time: u64) -> Vec<u8> {
        self.insert(&[b"time"], leb128(time));
        let tree = self.into_hash_tree();
        let signed = [&b"\x0dic-state-root"[..], &tree.digest()].concat();
        let signature = KEYS.root.sign(&signed).serialize().to_vec();
        cbor(&Certificate { tree, signature, delegation: None })
    }

    fn into_hash_tree(self) -> HashTree {
        let children = self.children.into_iter();
        let branches = children.map(|(name, child)| labeled(name, child.into_hash_tree()));
        self.value.map(leaf).or_else(|| branches.reduce(fork)).unwrap_or_else(empty)
    }
}

/// With the self-describing tag that the interface asks for.
pub fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(&Required::<_, 55799>(value), &mut bytes).expect("a Vec takes any write");
    bytes
}

fn leb128(number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    Nat::from(number).encode(&mut bytes).expect("a Vec takes any write");
    bytes
}
