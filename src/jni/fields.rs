//! Reads the fields of a Java object by name.

use bytemuck::Zeroable;
use jni::{
    Env, jni_sig, jni_str,
    objects::{JObject, JPrimitiveArray, JString, Reference, TypeArray},
    signature::FieldSignature,
    strings::JNIStr,
};

use super::convert::{optional_string, unsigned, vector};
use crate::{Error, Result, error::ensure};

/// An object that is not null. It has a method for each kind of option in `scripts/options/table.py`.
pub(super) struct Fields<'a, 'local> {
    env: &'a mut Env<'local>,
    object: &'a JObject<'a>,
}

impl<'a, 'local> Fields<'a, 'local> {
    pub fn of(env: &'a mut Env<'local>, object: &'a JObject<'a>, name: &str) -> Result<Self> {
        ensure!(!object.is_null(), InvalidArgument, "{name} is null");
        Ok(Self { env, object })
    }

    pub fn int(&mut self, name: &JNIStr) -> Result<i32> {
        Ok(self.env.get_field(self.object, name, jni_sig!("I"))?.i()?)
    }

    fn long(&mut self, name: &JNIStr) -> Result<i64> {
        Ok(self.env.get_field(self.object, name, jni_sig!("J"))?.j()?)
    }

    pub fn real(&mut self, name: &JNIStr) -> Result<f64> {
        Ok(self.env.get_field(self.object, name, jni_sig!("D"))?.d()?)
    }

    pub fn switch(&mut self, name: &JNIStr) -> Result<bool> {
        Ok(self.env.get_field(self.object, name, jni_sig!("Z"))?.z()?)
    }

    /// A string that may be null.
    pub fn text(&mut self, name: &JNIStr) -> Result<Option<String>> {
        let object = self.env.get_field(self.object, name, jni_sig!("Ljava/lang/String;"))?.l()?;
        let string = self.env.cast_local::<JString<'_>>(object)?;
        let text = optional_string(self.env, &string);
        self.env.delete_local_ref(string);
        text
    }

    pub fn size(&mut self, name: &JNIStr) -> Result<usize> {
        unsigned(self.int(name)?, &name.to_str())
    }

    pub fn count(&mut self, name: &JNIStr) -> Result<u32> {
        unsigned(self.int(name)?, &name.to_str())
    }

    /// Java has no unsigned type, so a negative seed stands for a large one.
    pub fn seed(&mut self, name: &JNIStr) -> Result<u64> {
        Ok(self.long(name)? as u64)
    }

    /// A `long` in which 0 means no cap.
    pub fn cap(&mut self, name: &JNIStr) -> Result<Option<u64>> {
        let cap: u64 = unsigned(self.long(name)?, &name.to_str())?;
        Ok((cap != 0).then_some(cap))
    }

    /// An enum whose constants are in the order of the variants of `T`.
    pub fn choice<T: TryFrom<i32, Error = Error>>(&mut self, name: &JNIStr, class: FieldSignature<'_>) -> Result<T> {
        let constant = self.env.get_field(self.object, name, class)?.l()?;
        self.env.call_method(&constant, jni_str!("ordinal"), jni_sig!("()I"), &[])?.i()?.try_into()
    }

    /// An array itself, which may be null.
    pub fn array_reference<T: TypeArray>(
        &mut self,
        name: &JNIStr,
        signature: FieldSignature<'_>,
    ) -> Result<JPrimitiveArray<'local, T>>
    where
        for<'any> JPrimitiveArray<'any, T>: Reference<Kind<'local> = JPrimitiveArray<'local, T>>,
    {
        let object = self.env.get_field(self.object, name, signature)?.l()?;
        Ok(self.env.cast_local::<JPrimitiveArray<'_, T>>(object)?)
    }

    /// A copy of an array, or `None` for null.
    pub fn array<T: TypeArray + Zeroable>(
        &mut self,
        name: &JNIStr,
        signature: FieldSignature<'_>,
    ) -> Result<Option<Vec<T>>>
    where
        for<'any> JPrimitiveArray<'any, T>: Reference<Kind<'local> = JPrimitiveArray<'local, T>>,
    {
        let array = self.array_reference::<T>(name, signature)?;
        let values = if array.is_null() { Ok(None) } else { vector(self.env, &array, "an array").map(Some) };
        self.env.delete_local_ref(array);
        values
    }
}
