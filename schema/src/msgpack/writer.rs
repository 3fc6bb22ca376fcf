//! Writing msgpack.

use std::io;

use rmp::Marker;
use rmp::encode::{self, ByteBuf};

use super::Wire;

/// A growing msgpack file.
#[derive(Default)]
pub struct Writer(ByteBuf);

// Writing to a `ByteBuf` cannot fail, which is why each `let Ok(..)` below is irrefutable.
impl Writer {
    /// The bytes written so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_vec()
    }

    /// Moves the bytes written so far to `sink`.
    pub fn drain_into(&mut self, sink: &mut dyn io::Write) -> io::Result<()> {
        sink.write_all(self.0.as_slice())?;
        self.0.as_mut_vec().clear();
        Ok(())
    }

    /// Begins a map of `entries` keys and values.
    #[inline]
    pub fn map(&mut self, entries: usize) {
        let Ok(_) = encode::write_map_len(&mut self.0, entries as u32);
    }

    /// Begins a list of `items` values.
    #[inline]
    pub fn list(&mut self, items: usize) {
        let Ok(_) = encode::write_array_len(&mut self.0, items as u32);
    }

    /// Writes a string.
    #[inline(always)]
    pub fn str(&mut self, text: &str) {
        // Keys are short and known when compiling, and so become a few stores.
        if let Ok(length @ ..32) = u8::try_from(text.len()) {
            let bytes = self.0.as_mut_vec();
            bytes.push(Marker::FixStr(length).to_u8());
            return bytes.extend_from_slice(text.as_bytes());
        }
        let Ok(()) = encode::write_str(&mut self.0, text);
    }

    /// Writes bytes that are msgpack already.
    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.as_mut_vec().extend_from_slice(bytes);
    }

    /// Writes a key and its value.
    #[inline(always)]
    pub fn entry(&mut self, key: &str, value: &impl Wire) {
        self.str(key);
        value.encode(self);
    }

    #[inline(always)]
    pub(crate) fn optional(&mut self, key: &str, value: &Option<impl Wire>) {
        if let Some(value) = value {
            self.entry(key, value);
        }
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self, tag: &str) {
        self.str("type");
        self.str(tag);
    }

    pub(super) fn items(&mut self, items: &[impl Wire]) {
        self.list(items.len());
        items.iter().for_each(|item| item.encode(self));
    }

    pub(super) fn bool(&mut self, value: bool) {
        let Ok(()) = encode::write_bool(&mut self.0, value);
    }

    #[inline]
    pub(super) fn int(&mut self, value: i128) {
        let Ok(_) = match u64::try_from(value) {
            Ok(unsigned) => encode::write_uint(&mut self.0, unsigned),
            Err(_) => encode::write_sint(&mut self.0, value as i64),
        };
    }

    pub(super) fn float(&mut self, value: f64) {
        let Ok(()) = encode::write_f64(&mut self.0, value);
    }
}
