//! The values of a `config.json`, each of which goes by several names.

use anyhow::{Context, bail};
use serde_json::Value;

use super::families::Defaults;

#[derive(Clone, Copy)]
pub(super) struct Config<'v> {
    file: &'v Value,
    /// The part for the language model.
    language: &'v Value,
    pub defaults: Defaults,
}

impl<'v> Config<'v> {
    pub fn of(file: &'v Value) -> Self {
        let nested = file.get("text_config").filter(|part| part.is_object());
        let language = nested.unwrap_or(file);
        Self {
            file,
            language,
            defaults: &[],
        }
    }

    pub fn is_nested(self) -> bool {
        !std::ptr::eq(self.file, self.language)
    }

    fn get<'k>(self, keys: &[&'k str]) -> Option<(&'k str, &'v Value)> {
        let mut values = keys.iter().map(|&key| (key, &self.language[key]));
        values.find(|(_, value)| !value.is_null())
    }

    pub fn has(self, keys: &[&str]) -> bool {
        self.get(keys).is_some()
    }

    pub fn text(self, keys: &[&str]) -> Option<&'v str> {
        self.get(keys)?.1.as_str()
    }

    pub fn dtype(self) -> Option<&'v str> {
        let keys = ["dtype", "torch_dtype"];
        let whole = Self {
            language: self.file,
            ..self
        };
        self.text(&keys).or(whole.text(&keys))
    }

    pub fn flag(self, key: &str) -> Option<bool> {
        self.language[key].as_bool()
    }

    pub fn numbers(self, key: &str) -> impl Iterator<Item = u64> {
        let items = self.language[key].as_array().into_iter().flatten();
        items.filter_map(Value::as_u64)
    }

    /// `None` for 0 too, which means that there is no such part. The limit keeps products of sizes from overflowing.
    pub fn optional(self, keys: &[&str]) -> anyhow::Result<Option<u64>> {
        let Some((key, value)) = self.get(keys) else {
            let mut defaults = self.defaults.iter();
            let default =
                defaults.find(|(key, _)| keys.contains(key) && self.language.get(key).is_none());
            return Ok(default.map(|&(_, size)| size));
        };
        match value.as_u64() {
            Some(0) => Ok(None),
            Some(size @ ..0x1000_0000) => Ok(Some(size)),
            _ => bail!("`{key}` must be a whole number below 268,435,456"),
        }
    }

    pub fn size(self, keys: &[&str]) -> anyhow::Result<u64> {
        let size = self.optional(keys)?;
        size.with_context(|| format!("`{}` is missing", keys[0]))
    }
}
