//! A content's bytes decide coalescing, so they must stay as layout 1 wrote them.

use minicbor::Encode;

use crate::model::Content;
use crate::storage::encoding::to_cbor;

fn content(body: Option<&str>, data: &[(&str, &str)]) -> Content {
    Content {
        producer: "shop".into(),
        kind: "sale".into(),
        subject_ref: None,
        title: "Größe".into(),
        body: body.map(Into::into),
        tally_body: None,
        link: None,
        data: data.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
    }
}

#[test]
fn it_has_the_bytes_of_layout_1s_tuple() {
    for content in [content(None, &[]), content(Some(&"x".repeat(300)), &[("a", "b"), ("", "")])] {
        let Content { producer, kind, subject_ref, title, body, tally_body, link, data } = &content;
        let tuple = (producer, kind, subject_ref, title, body, tally_body, link, data);
        assert_eq!(content.encode(), to_cbor(&tuple));
    }
}

#[test]
fn a_new_field_changes_no_bytes_until_an_event_has_it() {
    #[derive(Encode)]
    struct Later(
        #[n(0)] &'static str,
        #[n(1)] &'static str,
        #[n(3)] &'static str,
        #[n(7)] [u8; 0],
        #[n(8)] Option<&'static str>,
    );
    let later = |new| minicbor::to_vec(Later("shop", "sale", "Größe", [], new)).unwrap();
    assert_eq!(later(None), content(None, &[]).encode());
    assert_eq!(Content::decode(&later(Some("new"))), content(None, &[]));
}
