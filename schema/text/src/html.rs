//! Keeping text text inside HTML and XML.

/// `text` for use between tags.
pub fn escape_content(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

/// `text` for use between tags or inside an attribute with either kind of quotes.
pub fn escape(text: &str) -> String {
    escape_content(text)
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}
