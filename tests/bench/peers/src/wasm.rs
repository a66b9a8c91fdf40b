//! The WebAssembly build's exports, and two aids that make it faster than the crate is as published.
use crate::{Parameters, Peer};
use std::cell::RefCell;
use tfhe::core_crypto::fft_impl::fft64::math::fft::{setup_custom_fft_plan, FftAlgo, Method, Plan};

thread_local!(static PEER: RefCell<Option<Peer>> = const { RefCell::new(None) });

/// The crate's transform calls this for every product, and the exact one is slow software here.
#[no_mangle]
pub extern "C" fn fma(a: f64, b: f64, c: f64) -> f64 {
    a * b + c
}

/// The crate would time its plans with JavaScript glue that this build lacks, so the caller does.
/// Returns false past the last plan. Keys must be made afterwards.
#[no_mangle]
pub extern "C" fn choose_plan(log_size: usize, index: usize) -> bool {
    use FftAlgo::*;
    let algorithms = [Dif4, Dit4, Dif8, Dit8, Dif16, Dit16];
    let size = 1 << (log_size - 1);
    let Some(&base_n) = [size.min(1024), size.min(256)].get(index / algorithms.len()) else {
        return false;
    };
    let base_algo = algorithms[index % algorithms.len()];
    setup_custom_fft_plan(Plan::new(size, Method::UserProvided { base_algo, base_n }));
    true
}

#[no_mangle]
#[allow(clippy::too_many_arguments)]
pub extern "C" fn prepare(
    bits: usize,
    glwe_dimension: usize,
    log_size: usize,
    lwe_dimension: usize,
    bootstrap_levels: usize,
    bootstrap_base_log: usize,
    keyswitch_levels: usize,
    keyswitch_base_log: usize,
    lwe_noise: usize,
    glwe_noise: usize,
) {
    PEER.set(None);
    PEER.set(Some(Peer::new(Parameters::from_list(&[
        bits,
        glwe_dimension,
        log_size,
        lwe_dimension,
        bootstrap_levels,
        bootstrap_base_log,
        keyswitch_levels,
        keyswitch_base_log,
        lwe_noise,
        glwe_noise,
    ]))));
}

#[no_mangle]
pub extern "C" fn look_up(message: u32, count: usize) -> u32 {
    PEER.with_borrow_mut(|peer| peer.as_mut().expect("keys").look_up(message.into(), count) as u32)
}
