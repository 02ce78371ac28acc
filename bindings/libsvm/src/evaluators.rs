//! Remembers each model's packed form, since `svm_model` has no place for it.

use std::{
    hash::{DefaultHasher, Hasher},
    sync::{Arc, PoisonError, RwLock},
};

use kernwerk::{Result, Run, svm::Evaluator};

use crate::{
    abi::{array, count, svm_model},
    model::import,
};

/// Bounds what is kept for models that their owners free without telling us.
const MOST_KEPT: usize = 1024;

struct Kept {
    address: usize,
    fingerprint: u64,
    evaluator: Arc<Evaluator>,
}

static KEPT: RwLock<Vec<Kept>> = RwLock::new(Vec::new());

/// Changes when a client changes the model's kernel, arrays or constants, or puts another model in its place.
unsafe fn fingerprint(model: &svm_model) -> u64 {
    let (mut hasher, param) = (DefaultHasher::new(), &model.param);
    [param.svm_type, param.kernel_type, param.degree, model.nr_class, model.l]
        .into_iter()
        .for_each(|number| hasher.write_i32(number));
    [model.sv.addr(), model.sv_coef.addr(), model.prob_a.addr()]
        .into_iter()
        .for_each(|address| hasher.write_usize(address));
    // SAFETY: `evaluator`'s caller vouches for the arrays.
    unsafe {
        let rows = array(model.sv_coef, count(model.nr_class).saturating_sub(1)).iter();
        let firsts = rows.filter_map(|&row| array(row, count(model.l)).first());
        let numbers = array(model.rho, model.functions()).iter().chain(firsts).chain([&param.gamma, &param.coef0]);
        numbers.for_each(|number| hasher.write_u64(number.to_bits()));
        array(model.label, count(model.nr_class)).iter().for_each(|&label| hasher.write_i32(label));
    }
    hasher.finish()
}

/// # Safety
/// As for [`import`].
pub unsafe fn evaluator(model: &svm_model) -> Result<Arc<Evaluator>> {
    // SAFETY: the caller's promise.
    let (address, fingerprint) = ((&raw const *model).addr(), unsafe { fingerprint(model) });
    let is_current = |kept: &&Kept| (kept.address, kept.fingerprint) == (address, fingerprint);
    if let Some(kept) = KEPT.read().unwrap_or_else(PoisonError::into_inner).iter().find(is_current) {
        return Ok(kept.evaluator.clone());
    }
    // SAFETY: the caller's promise.
    let evaluator = Arc::new(Evaluator::new(&unsafe { import(model) }?, &Run::new())?);
    forget(model);
    let mut kept = KEPT.write().unwrap_or_else(PoisonError::into_inner);
    if kept.len() >= MOST_KEPT {
        kept.remove(0);
    }
    kept.push(Kept { address, fingerprint, evaluator: evaluator.clone() });
    Ok(evaluator)
}

pub fn forget(model: *const svm_model) {
    KEPT.write().unwrap_or_else(PoisonError::into_inner).retain(|kept| kept.address != model.addr());
}
