//! Reads the library's batches as iterators.

use std::iter::FusedIterator;
use std::mem::MaybeUninit;
use std::ops::Range;

const BATCH: usize = 16;

/// An iterator that fetches a few records at a time. `len`, `nth` and `last` take constant time.
pub trait Records: DoubleEndedIterator + ExactSizeIterator + FusedIterator + Send {}

/// `fill(first, out, count, stride)` is a getter of the C API, and `convert(record, index)` makes an item.
pub(crate) fn records<Raw, Item>(
    count: usize,
    fill: impl Fn(usize, *mut Raw, usize, usize) -> usize + Send,
    convert: impl Fn(&Raw, usize) -> Item + Send,
) -> impl Records<Item = Item> {
    Batches { left: 0..count, held: 0..0, buffer: MaybeUninit::uninit(), fill, convert }
}

struct Batches<Raw, Fill, Convert> {
    left: Range<usize>,
    held: Range<usize>,
    buffer: MaybeUninit<[Raw; BATCH]>,
    fill: Fill,
    convert: Convert,
}

// SAFETY: the buffer only points into the handle that `fill` borrows.
unsafe impl<Raw, Fill: Send, Convert: Send> Send for Batches<Raw, Fill, Convert> {}

impl<Raw, Item, Fill, Convert> Batches<Raw, Fill, Convert>
where
    Fill: Fn(usize, *mut Raw, usize, usize) -> usize,
    Convert: Fn(&Raw, usize) -> Item,
{
    fn item(&mut self, index: usize) -> Option<Item> {
        let buffer = self.buffer.as_mut_ptr().cast::<Raw>();
        if !self.held.contains(&index) {
            let first = index - index % BATCH;
            self.held = first..first + (self.fill)(first, buffer, BATCH, size_of::<Raw>());
        }
        // SAFETY: the getter wrote the records in `held`.
        self.held.contains(&index).then(|| (self.convert)(unsafe { &*buffer.add(index % BATCH) }, index))
    }
}

impl<Raw, Item, Fill, Convert> Iterator for Batches<Raw, Fill, Convert>
where
    Fill: Fn(usize, *mut Raw, usize, usize) -> usize,
    Convert: Fn(&Raw, usize) -> Item,
{
    type Item = Item;

    fn next(&mut self) -> Option<Item> {
        self.left.next().and_then(|index| self.item(index))
    }

    fn nth(&mut self, skipped: usize) -> Option<Item> {
        self.left.nth(skipped).and_then(|index| self.item(index))
    }

    fn last(mut self) -> Option<Item> {
        self.next_back()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left.size_hint()
    }
}

impl<Raw, Item, Fill, Convert> DoubleEndedIterator for Batches<Raw, Fill, Convert>
where
    Fill: Fn(usize, *mut Raw, usize, usize) -> usize,
    Convert: Fn(&Raw, usize) -> Item,
{
    fn next_back(&mut self) -> Option<Item> {
        self.left.next_back().and_then(|index| self.item(index))
    }
}

impl<Raw, Fill, Convert> ExactSizeIterator for Batches<Raw, Fill, Convert> where Self: Iterator {}
impl<Raw, Fill, Convert> FusedIterator for Batches<Raw, Fill, Convert> where Self: Iterator {}
impl<Raw, Fill: Send, Convert: Send> Records for Batches<Raw, Fill, Convert> where Self: DoubleEndedIterator {}
