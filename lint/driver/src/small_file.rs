//! Reading the small files that steer a run.

use std::path::Path;

/// Reads a small file of YAML, or of JSON.
pub fn read_yaml<T: serde::de::DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let bytes = gemmsmith_library::read_source(path)?;
    let text = gemmsmith_schema::yaml::decode(&bytes)?;
    // This reader has the limits on nesting and aliases that serde_yaml is slow to reach.
    gemmsmith_schema::yaml::Document::parse(text).map_err(|error| {
        let line = gemmsmith_schema::yaml::Lines::new(&bytes)
            .position(error.span.start())
            .line;
        anyhow::anyhow!("line {line}: {error}")
    })?;
    Ok(serde_yaml::from_str(text.trim_start_matches('\u{feff}'))?)
}
