//! The types of number that a `.npy` file may hold, and their conversion to `f32` or `f64`.

use npyz::{Endianness, TypeChar, TypeStr};

#[derive(Clone, Copy, PartialEq)]
enum Number {
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

/// A type of real number, with its size and byte order.
pub(crate) struct ElementType {
    number: Number,
    bytes: usize,
    byte_order: Endianness,
}

impl ElementType {
    /// `None` unless the type is a real number of at most 64 bits, or a Boolean.
    pub fn of(type_string: &TypeStr) -> Option<Self> {
        let bytes = type_string.num_bytes()?;
        let number = match (type_string.type_char(), bytes) {
            (TypeChar::Float, 2) => Number::F16,
            (TypeChar::Float, 4) => Number::F32,
            (TypeChar::Float, 8) => Number::F64,
            (TypeChar::Int, 1) => Number::I8,
            (TypeChar::Int, 2) => Number::I16,
            (TypeChar::Int, 4) => Number::I32,
            (TypeChar::Int, 8) => Number::I64,
            (TypeChar::Uint | TypeChar::Bool, 1) => Number::U8,
            (TypeChar::Uint, 2) => Number::U16,
            (TypeChar::Uint, 4) => Number::U32,
            (TypeChar::Uint, 8) => Number::U64,
            _ => return None,
        };
        Some(Self { number, bytes, byte_order: type_string.endianness() })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_native_f32(&self) -> bool {
        self.number == Number::F32 && self.byte_order == Endianness::of_machine()
    }

    pub fn is_native_f16(&self) -> bool {
        self.number == Number::F16 && self.byte_order == Endianness::of_machine()
    }

    /// Fills `values` from `bytes`, which hold as many elements.
    pub fn convert<T: Float>(&self, bytes: &[u8], values: &mut [T]) {
        match self.number {
            Number::F16 => self.convert_each(bytes, values, |bytes| half::f16::from_le_bytes(bytes).to_f64()),
            Number::F32 => self.convert_each(bytes, values, |bytes| f32::from_le_bytes(bytes).into()),
            Number::F64 => self.convert_each(bytes, values, f64::from_le_bytes),
            Number::I8 => self.convert_each(bytes, values, |bytes| i8::from_le_bytes(bytes).into()),
            Number::I16 => self.convert_each(bytes, values, |bytes| i16::from_le_bytes(bytes).into()),
            Number::I32 => self.convert_each(bytes, values, |bytes| i32::from_le_bytes(bytes).into()),
            Number::I64 => self.convert_each(bytes, values, |bytes| i64::from_le_bytes(bytes) as f64),
            Number::U8 => self.convert_each(bytes, values, |bytes| u8::from_le_bytes(bytes).into()),
            Number::U16 => self.convert_each(bytes, values, |bytes| u16::from_le_bytes(bytes).into()),
            Number::U32 => self.convert_each(bytes, values, |bytes| u32::from_le_bytes(bytes).into()),
            Number::U64 => self.convert_each(bytes, values, |bytes| u64::from_le_bytes(bytes) as f64),
        }
    }

    fn convert_each<T: Float, const N: usize>(
        &self,
        bytes: &[u8],
        values: &mut [T],
        from_le_bytes: impl Fn([u8; N]) -> f64,
    ) {
        let (elements, _) = bytes.as_chunks::<N>();
        for (value, mut element) in values.iter_mut().zip(elements.iter().copied()) {
            if self.byte_order == Endianness::Big {
                element.reverse();
            }
            *value = T::nearest(from_le_bytes(element));
        }
    }
}

/// What the numbers of a file can be read as.
pub trait Float: bytemuck::Pod {
    fn nearest(value: f64) -> Self;
}

impl Float for f32 {
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    fn nearest(value: f64) -> Self {
        value
    }
}
