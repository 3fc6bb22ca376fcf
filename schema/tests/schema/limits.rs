//! Input past the limits is refused by name.

use gemmsmith_schema::yaml::{Document, MAX_DEPTH};

fn refusal(text: &str) -> String {
    Document::parse(text).unwrap_err().message
}

#[test]
fn nesting_is_read_up_to_the_limit() {
    let flow = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let block = |depth| "- ".repeat(depth) + "x";
    for nested in [flow, block] {
        assert!(Document::parse(&nested(MAX_DEPTH)).is_ok());
        assert!(refusal(&nested(MAX_DEPTH + 1)).contains("limit of 128"));
        assert!(refusal(&nested(100_000)).contains("limit"));
    }
}

#[test]
fn aliases_cannot_multiply_or_deepen_a_document() {
    let chain = |count, link: fn(usize) -> String| {
        (1..count).fold("- &a0 [x]\n".to_owned(), |text, n| {
            format!("{text}- &a{n} {}\n", link(n - 1))
        })
    };
    assert!(refusal(&chain(40, |n| format!("[*a{n}, *a{n}]"))).contains("aliases stand for more"));
    assert!(refusal(&chain(200, |n| format!("[*a{n}]"))).contains("limit of 128"));
    assert!(refusal("&a [*a]").contains("its own anchor"));
}
