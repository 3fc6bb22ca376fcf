//! A value of the model that differs between formats.

use gemmsmith_target::{Format, FormatSet};

/// Values with their formats, oldest first. A format may have none.
#[derive(Debug)]
pub struct ByFormat<'v, T>(pub &'v [(FormatSet, T)]);

impl<T> Clone for ByFormat<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ByFormat<'_, T> {}

impl<'v, T> ByFormat<'v, T> {
    /// The value in this very format.
    #[inline]
    pub fn get(self, format: Format) -> Option<&'v T> {
        let found = self.0.iter().find(|(formats, _)| format.knows(*formats));
        found.map(|(_, value)| value)
    }

    /// The value in this format, or else in the last before it that has one.
    #[inline]
    pub fn latest(self, format: Format) -> Option<&'v T> {
        let mut newest_first = self.0.iter().rev();
        let found = newest_first.find(|(formats, _)| formats.oldest() <= Some(format));
        found.map(|(_, value)| value)
    }

    /// As [`Self::latest`], or else the value in the first format after it that has one.
    #[inline]
    pub fn nearest(self, format: Format) -> Option<&'v T> {
        self.latest(format).or(self.values().next())
    }

    /// Each value, oldest first.
    pub fn values(self) -> impl Iterator<Item = &'v T> + Clone {
        self.0.iter().map(|(_, value)| value)
    }
}
