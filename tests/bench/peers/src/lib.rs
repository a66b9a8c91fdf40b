//! Lookups by TFHE-rs's `core_crypto`, with the 32-bit keyswitch that is its fastest.
use tfhe::core_crypto::commons::math::random::Seed;
use tfhe::core_crypto::prelude::*;

#[cfg(target_arch = "wasm32")]
mod wasm;

/// In the order in which `compare.mjs` lists them.
pub struct Parameters {
    pub bits: usize,
    pub glwe_dimension: usize,
    pub log_size: usize,
    pub lwe_dimension: usize,
    pub bootstrap: (DecompositionLevelCount, DecompositionBaseLog),
    pub keyswitch: (DecompositionLevelCount, DecompositionBaseLog),
    /// log2 of the bounds of the uniform noise, in 64-bit words.
    pub lwe_noise: u32,
    pub glwe_noise: u32,
}

impl Parameters {
    pub fn from_list(list: &[usize]) -> Self {
        let decomposition = |i: usize| {
            (
                DecompositionLevelCount(list[i]),
                DecompositionBaseLog(list[i + 1]),
            )
        };
        Self {
            bits: list[0],
            glwe_dimension: list[1],
            log_size: list[2],
            lwe_dimension: list[3],
            bootstrap: decomposition(4),
            keyswitch: decomposition(6),
            lwe_noise: list[8] as u32,
            glwe_noise: list[9] as u32,
        }
    }
}

/// Repeatable, which a benchmark wants and nothing else should.
struct Counter(u128);

impl Seeder for Counter {
    fn seed(&mut self) -> Seed {
        self.0 += 1;
        Seed(self.0)
    }

    fn is_available() -> bool {
        true
    }
}

pub struct Peer {
    parameters: Parameters,
    generator: EncryptionRandomGenerator<DefaultRandomGenerator>,
    pub small_key: LweSecretKeyOwned<u32>,
    pub big_key: LweSecretKeyOwned<u64>,
    keyswitch_key: LweKeyswitchKeyOwned<u32>,
    bootstrap_key: FourierLweBootstrapKeyOwned,
    table: GlweCiphertextOwned<u64>,
}

impl Peer {
    pub fn new(parameters: Parameters) -> Self {
        let mut seeder = Counter(0);
        let mut secrets = SecretRandomGenerator::<DefaultRandomGenerator>::new(seeder.seed());
        let mut generator = EncryptionRandomGenerator::new(seeder.seed(), &mut seeder);
        let size = PolynomialSize(1 << parameters.log_size);
        let small_key: LweSecretKeyOwned<u32> = allocate_and_generate_new_binary_lwe_secret_key(
            LweDimension(parameters.lwe_dimension),
            &mut secrets,
        );
        let glwe_key: GlweSecretKeyOwned<u64> = allocate_and_generate_new_binary_glwe_secret_key(
            GlweDimension(parameters.glwe_dimension),
            size,
            &mut secrets,
        );
        let big_key = glwe_key.clone().into_lwe_secret_key();
        let keyswitch_key = allocate_and_generate_new_lwe_keyswitch_key(
            &big_key,
            &small_key,
            parameters.keyswitch.1,
            parameters.keyswitch.0,
            DynamicDistribution::new_t_uniform(parameters.lwe_noise - 32),
            CiphertextModulus::new_native(),
            &mut generator,
        );
        let standard = allocate_and_generate_new_lwe_bootstrap_key(
            &small_key,
            &glwe_key,
            parameters.bootstrap.1,
            parameters.bootstrap.0,
            DynamicDistribution::new_t_uniform(parameters.glwe_noise),
            CiphertextModulus::new_native(),
            &mut generator,
        );
        let mut bootstrap_key = FourierLweBootstrapKey::new(
            standard.input_lwe_dimension(),
            standard.glwe_size(),
            size,
            parameters.bootstrap.1,
            parameters.bootstrap.0,
        );
        convert_standard_lwe_bootstrap_key_to_fourier(&standard, &mut bootstrap_key);
        let entries = 1 << parameters.bits;
        let table = generate_programmable_bootstrap_glwe_lut(
            size,
            standard.glwe_size(),
            entries,
            CiphertextModulus::new_native(),
            1u64 << (63 - parameters.bits),
            |message| (3 * message + 1) % entries as u64,
        );
        Self {
            parameters,
            generator,
            small_key,
            big_key,
            keyswitch_key,
            bootstrap_key,
            table,
        }
    }

    pub fn encrypt(&mut self, message: u64) -> LweCiphertextOwned<u64> {
        allocate_and_encrypt_new_lwe_ciphertext(
            &self.big_key,
            Plaintext(message << (63 - self.parameters.bits)),
            DynamicDistribution::new_t_uniform(self.parameters.glwe_noise),
            CiphertextModulus::new_native(),
            &mut self.generator,
        )
    }

    pub fn decrypt(&self, words: &[u64]) -> u64 {
        let ciphertext = LweCiphertext::from_container(words, CiphertextModulus::new_native());
        let phase = decrypt_lwe_ciphertext(&self.big_key, &ciphertext).0;
        phase.wrapping_add(1 << (62 - self.parameters.bits)) >> (63 - self.parameters.bits)
    }

    /// Looks up `message` `count` times in one batch, and returns the last result.
    pub fn look_up(&mut self, message: u64, count: usize) -> u64 {
        let input = self.encrypt(message);
        let (glwe_size, size) = (self.table.glwe_size(), self.table.polynomial_size());
        let mut switched = LweCiphertextList::new(
            0u32,
            self.keyswitch_key.output_lwe_size(),
            LweCiphertextCount(count),
            CiphertextModulus::new_native(),
        );
        for mut each in switched.iter_mut() {
            keyswitch_lwe_ciphertext_with_scalar_change(&self.keyswitch_key, &input, &mut each);
        }
        let modulus = CiphertextModulus::new_native();
        let mut results =
            LweCiphertextList::new(0u64, input.lwe_size(), LweCiphertextCount(count), modulus);
        if count == 1 {
            programmable_bootstrap_lwe_ciphertext(
                &switched.get(0),
                &mut results.get_mut(0),
                &self.table,
                &self.bootstrap_key,
            );
            return self.decrypt(results.as_ref());
        }
        let tables = GlweCiphertextList::from_container(
            self.table.as_ref().repeat(count),
            glwe_size,
            size,
            modulus,
        );
        let fft = Fft::new(size);
        let mut buffers = ComputationBuffers::new();
        buffers.resize(
            batch_programmable_bootstrap_lwe_ciphertext_mem_optimized_requirement::<u64>(
                glwe_size,
                size,
                CiphertextCount(count),
                fft.as_view(),
            )
            .unaligned_bytes_required(),
        );
        batch_programmable_bootstrap_lwe_ciphertext_mem_optimized(
            &switched,
            &mut results,
            &tables,
            &self.bootstrap_key,
            fft.as_view(),
            buffers.stack(),
        );
        self.decrypt(results.get(count - 1).as_ref())
    }
}
