//! Reading the small files that steer a run.

use gemmsmith_schema::yaml::{Document, Lines, decode_unmarked};

/// Reads a small file of YAML, or of JSON.
pub fn parse_yaml<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    let text = decode_unmarked(bytes)?;
    // This reader has the limits on nesting and aliases that serde_yaml is slow to reach.
    Document::parse(text).map_err(|error| {
        let line = Lines::new(text.as_bytes())
            .position(error.span.start())
            .line;
        anyhow::anyhow!("line {line}: {error}")
    })?;
    Ok(serde_yaml::from_str(text)?)
}
