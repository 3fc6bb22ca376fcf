//! The scanner against the general parser: the same nodes with the same spans, or no answer.

use std::fs;

use gemmsmith_schema::metadata_blocks;
use gemmsmith_schema::yaml::{Document, Span, unmarked};
use gemmsmith_tests::{files_below, test_data};
use proptest::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{documents, seeded};

/// Whether the scanner was sure.
#[track_caller]
fn assert_agree(text: &str, part: Span) -> bool {
    let general = Document::parse_generally(text, part);
    let Some(scanned) = Document::scan(text, part) else {
        return false;
    };
    assert!(
        general.as_ref() == Ok(&scanned),
        "{text:.2000?}\nscanned {:.2000?}\ngeneral {:.2000?}",
        scanned.root(),
        general.as_ref().map(Document::root)
    );
    true
}

fn whole(text: &str) -> Span {
    Span::new(0, text.len())
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn regular_documents_are_scanned(text in documents::regular()) {
        prop_assert!(assert_agree(&text, whole(&text)));
    }

    #[test]
    fn damaged_documents_are_never_misread(text in documents::damaged()) {
        // Lint asks libyaml only about what the scanner leaves.
        if assert_agree(&text, whole(&text)) {
            let mut documents = serde_yaml::Deserializer::from_str(unmarked(&text));
            let fault = documents.find_map(|each| IgnoredAny::deserialize(each).err());
            prop_assert!(fault.is_none(), "{fault:?} in {text:?}");
        }
    }
}

#[test]
fn the_readers_agree_on_the_corpus() {
    let Some(data) = test_data() else { return };
    let mut files = files_below(&data.join("corpus"));
    files.retain(|file| {
        file.extension()
            .is_some_and(|extension| extension == "yaml" || extension == "s")
    });
    assert!(files.len() > 1800);
    let check = |file: &std::path::PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        let part = metadata_blocks(&text)
            .unwrap()
            .pop()
            .unwrap_or(whole(&text));
        let is_scanned = assert_agree(&text, part);
        assert!(
            is_scanned || Document::parse_part(&text, part).is_ok(),
            "{}",
            file.display()
        );
        assert!(
            is_scanned || !file.starts_with(data.join("corpus/logic")),
            "{} takes the slow way",
            file.display()
        );
    };
    std::thread::scope(|scope| {
        for first in 0..2 {
            let (files, check) = (&files, &check);
            scope.spawn(move || files.iter().skip(first).step_by(2).for_each(check));
        }
    });
}

fn shown(text: &str) -> String {
    format!("{:?}", Document::parse(text).unwrap().root().unwrap())
}

#[test]
fn a_comment_needs_no_space_before_it() {
    for head in ["", "%YAML 1.1\n---\n"] {
        assert_eq!(
            shown(&format!("{head}a: [1]#[2]\nb: 'x'#y\n")),
            r#"{Str("a"): [Int(1)], Str("b"): Str("x")}"#
        );
    }
}

#[test]
fn a_line_may_begin_with_a_tab_only_in_brackets_or_quotes() {
    let text = "- - a: [1,\n\t2, [\n\t\t3]]\n    b: 'x\n\ty'\n";
    assert_eq!(
        shown(text),
        r#"[[{Str("a"): [Int(1), Int(2), [Int(3)]], Str("b"): Str("x y")}]]"#
    );
    for outside in ["- - 'a': 1\n\t   b: 2\n", "- - [1]\n\t - [2]\n"] {
        let text = format!("{text}{outside}");
        let error = Document::parse(&text).unwrap_err();
        assert_eq!(Some(error.span.start()), text.rfind('\t'), "{error}");
    }
}

#[test]
fn pairs_in_a_list_are_scanned_and_never_misread() {
    let text = "- [Enum: relu, 'a': 1,\n  b: two words]\n";
    assert!(assert_agree(text, whole(text)));
    assert_agree_when_damaged(text);
}

fn assert_agree_when_damaged(text: &str) {
    for at in 0..text.len() {
        for (added, removed) in " \n:&*,#[]{}'1-"
            .chars()
            .flat_map(|each| [(each, 0), (each, 1)])
        {
            let damaged = format!("{}{added}{}", &text[..at], &text[at + removed..]);
            assert_agree(&damaged, whole(&damaged));
        }
    }
}

#[test]
fn a_wrapped_device_list_is_scanned() {
    let text = "- [Device 0050, Device\n    740c, a\r\n b\n c]\n";
    assert!(assert_agree(text, whole(text)));
    assert_eq!(
        shown(text),
        r#"[[Str("Device 0050"), Str("Device 740c"), Str("a b c")]]"#
    );
}

#[test]
fn shared_lists_are_scanned_and_never_misread() {
    let text = "- a: &id1 [4, 4]\n  b: *id1 # c\n- a: &id1 []\r\n  b: *id1\n";
    assert!(assert_agree(text, whole(text)));
    assert_agree_when_damaged(text);
}

#[test]
fn the_general_parser_decodes_what_the_scanner_leaves() {
    let text =
        "- 'it''s'\n- \"\\x41\"\n- two\n  lines\n- |\n  block\n- !!str 1\n- &a [1]\n- *a\n-\n";
    assert!(Document::scan(text, whole(text)).is_none());
    assert_eq!(
        shown(text),
        r#"[Str("it's"), Str("A"), Str("two lines"), Str("block\n"), Str("1"), [Int(1)], [Int(1)], Null]"#
    );
}

#[test]
fn own_keys_override_merged_ones_and_earlier_merges_later_ones() {
    let document =
        Document::parse("- &a {x: 1, y: 1}\n- &b {y: 2, z: 2}\n- {x: 3, <<: [*a, *b]}\n").unwrap();
    let map = document.root().unwrap().items().unwrap().last().unwrap();
    assert_eq!(
        ["x", "y", "z"].map(|key| map.get(key).unwrap().source()),
        ["3", "1", "2"]
    );
}
