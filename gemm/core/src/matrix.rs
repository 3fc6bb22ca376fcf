//! Views of host memory, checked once when they are made.

use crate::{Layout, Result};

/// A matrix, or a batch of them, to read.
#[derive(Clone, Copy, Debug)]
pub struct MatRef<'a, T> {
    data: &'a [T],
    layout: Layout,
}

impl<'a, T> MatRef<'a, T> {
    /// Fails if `data` is too short for `layout`.
    pub fn new(data: &'a [T], layout: Layout) -> Result<Self> {
        layout.check_input(data.len())?;
        Ok(Self { data, layout })
    }

    /// One matrix whose rows follow each other.
    pub fn row_major(data: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        Self::new(data, Layout::row_major(rows, cols))
    }

    /// One matrix whose columns follow each other.
    pub fn col_major(data: &'a [T], rows: usize, cols: usize) -> Result<Self> {
        Self::new(data, Layout::col_major(rows, cols))
    }

    /// The transpose. Nothing is copied.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self {
            layout: self.layout.transposed(),
            ..self
        }
    }

    /// Its sizes and strides.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The whole buffer, gaps included.
    pub fn data(&self) -> &'a [T] {
        self.data
    }
}

/// A matrix, or a batch of them, to write. No two of its elements share a place.
#[derive(Debug)]
pub struct MatMut<'a, T> {
    data: &'a mut [T],
    layout: Layout,
}

impl<'a, T> MatMut<'a, T> {
    /// Fails if `data` is too short for `layout`, or if `layout` overlaps itself.
    pub fn new(data: &'a mut [T], layout: Layout) -> Result<Self> {
        layout.check_output(data.len())?;
        Ok(Self { data, layout })
    }

    /// One matrix whose rows follow each other.
    pub fn row_major(data: &'a mut [T], rows: usize, cols: usize) -> Result<Self> {
        Self::new(data, Layout::row_major(rows, cols))
    }

    /// One matrix whose columns follow each other.
    pub fn col_major(data: &'a mut [T], rows: usize, cols: usize) -> Result<Self> {
        Self::new(data, Layout::col_major(rows, cols))
    }

    /// The transpose. Nothing is copied.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self {
            layout: self.layout.transposed(),
            data: self.data,
        }
    }

    /// A view to give to a call, so that this one outlives it.
    pub fn reborrow(&mut self) -> MatMut<'_, T> {
        MatMut {
            data: self.data,
            layout: self.layout,
        }
    }

    /// The same elements, to read.
    pub fn view(&self) -> MatRef<'_, T> {
        MatRef {
            data: self.data,
            layout: self.layout,
        }
    }

    /// Its sizes and strides.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The whole buffer, gaps included.
    pub fn data_mut(&mut self) -> &mut [T] {
        self.data
    }
}
