//! Runs one batch at a time on one GPU. All allocations and launches are here.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags, CUfunction_attribute};
use cudarc::driver::{
    CudaContext, CudaFunction, CudaSlice, CudaStream, DeviceRepr, LaunchConfig, PushKernelArg,
};
use cudarc::nvrtc::Ptx;

use super::PTX;
use super::batch::{Batch, Colour};
use super::error::{GpuError, NoGpu};
use super::input::Input;
use super::shape::BlockShape;

/// The threads in a block of `list_placements` and of `add_products`.
const SMALL_BLOCK: u32 = 64;
/// The 64-bit words of a `Status` and of a `WideSum` in `device/`.
const STATUS_WORDS: usize = 2;
const SUM_WORDS: usize = 2;

/// A GPU with the kernels loaded.
#[derive(Clone)]
pub struct Gpu {
    context: Arc<CudaContext>,
    list_placements: CudaFunction,
    fill_tables: CudaFunction,
    add_products: CudaFunction,
    /// The most shared memory of a block.
    shared_bytes: u32,
}

impl Gpu {
    /// How many the driver shows. `CUDA_VISIBLE_DEVICES` limits them.
    pub fn count() -> Result<usize, NoGpu> {
        // SAFETY: this opens the driver's library, whose start-up code is sound to run at any time.
        // Every other call of cudarc would panic without that library.
        if !unsafe { sys::is_culib_present() } {
            return Err(NoGpu::NoDriver);
        }
        match CudaContext::device_count() {
            Ok(0) => Err(NoGpu::NoDevice),
            Ok(count) => Ok(count as usize),
            Err(error) if error.0 == sys::CUresult::CUDA_ERROR_NO_DEVICE => Err(NoGpu::NoDevice),
            Err(error) => Err(NoGpu::Unusable(error.into())),
        }
    }

    pub fn open(number: usize) -> Result<Self, GpuError> {
        let context = CudaContext::new(number)?;
        // SAFETY: each buffer is used by one stream alone, which orders all that is done with it.
        unsafe { context.disable_event_tracking() };
        let module = context.load_module(Ptx::from_src(PTX))?;
        let fill_tables = module.load_function("fill_tables")?;
        let shared_bytes = context
            .attribute(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        fill_tables.set_attribute(
            CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            shared_bytes,
        )?;
        Ok(Self {
            list_placements: module.load_function("list_placements")?,
            fill_tables,
            add_products: module.load_function("add_products")?,
            shared_bytes: shared_bytes as u32,
            context,
        })
    }

    pub fn name(&self) -> Result<String, GpuError> {
        Ok(self.context.name()?)
    }

    pub fn stream(&self) -> Result<Stream, GpuError> {
        Ok(Stream { gpu: self.clone(), stream: self.context.new_stream()?, buffers: None })
    }
}

pub struct Stream {
    gpu: Gpu,
    stream: Arc<CudaStream>,
    /// They are kept from batch to batch, and grow.
    buffers: Option<Buffers>,
}

struct Buffers {
    input: CudaSlice<u32>,
    /// A `List` is two words of 32 bits, and so are the `Diagonals` of a placement.
    lists: CudaSlice<u64>,
    placements: CudaSlice<u64>,
    /// The tables, by colour.
    counts: [CudaSlice<u32>; 2],
    /// A `Status` for each colour, and then a `WideSum` for each term.
    output: CudaSlice<u64>,
}

impl Stream {
    /// The sum of the batch's terms.
    pub fn run(&mut self, batch: &Batch) -> Result<u128, GpuError> {
        assert!(batch.is_consistent(), "a batch's indexes are in range");
        let input = Input::of(batch);
        let mut placements = batch.colours.iter().map(rough_placements).max().unwrap_or(0);
        loop {
            // After a failure the buffers are gone, which leaves their memory to others.
            let mut buffers = self.buffers_for(batch, &input, placements)?;
            let output = self.launch_all(batch, &input, &mut buffers)?;
            let room = buffers.placements.len();
            self.buffers = Some(buffers);

            let (statuses, sums) = output.split_at(2 * STATUS_WORDS);
            let (statuses, _) = statuses.as_chunks::<STATUS_WORDS>();
            placements = statuses.iter().map(|&[listed, _]| listed as usize).max().unwrap_or(0);
            if statuses.iter().any(|&[_, may_have_overflowed]| may_have_overflowed != 0) {
                return Err(GpuError::MayHaveOverflowed);
            }
            if placements <= room {
                let (sums, _) = sums.as_chunks::<SUM_WORDS>();
                let values = sums.iter().zip(&*batch.terms).map(|(&[low, high], term)| {
                    ((u128::from(high) << 32) + u128::from(low)) * u128::from(term.weight)
                });
                return Ok(values.sum());
            }
        }
    }

    fn buffers_for(
        &mut self,
        batch: &Batch,
        input: &Input,
        placements: usize,
    ) -> Result<Buffers, GpuError> {
        // The GPU numbers placements with 32 bits.
        if placements > 1 << 31 {
            return Err(GpuError::TooManyPlacements);
        }
        let lists = batch.colours.iter().map(list_count).max().unwrap_or(0);
        let entries = batch.listed_cells.len() * batch.searched_cells.len();
        let [heavy, light] = batch.colours.each_ref().map(|it| it.tables.len() * entries);
        let old = match self.buffers.take() {
            Some(old) => old,
            None => Buffers {
                input: self.allocate(1)?,
                lists: self.allocate(1)?,
                placements: self.allocate(1)?,
                counts: [self.allocate(1)?, self.allocate(1)?],
                output: self.allocate(1)?,
            },
        };
        let [old_heavy, old_light] = old.counts;
        Ok(Buffers {
            input: self.grown(old.input, input.words.len())?,
            lists: self.grown(old.lists, lists)?,
            placements: self.grown(old.placements, placements)?,
            counts: [self.grown(old_heavy, heavy)?, self.grown(old_light, light)?],
            output: self.grown(old.output, output_words(batch))?,
        })
    }

    fn grown<T: DeviceRepr>(
        &self,
        buffer: CudaSlice<T>,
        len: usize,
    ) -> Result<CudaSlice<T>, GpuError> {
        if buffer.len() >= len {
            return Ok(buffer);
        }
        drop(buffer);
        self.allocate(len.next_power_of_two())
    }

    fn allocate<T: DeviceRepr>(&self, len: usize) -> Result<CudaSlice<T>, GpuError> {
        // SAFETY: the buffers hold plain numbers, and a batch writes each before it reads it.
        Ok(unsafe { self.stream.alloc(len) }?)
    }

    /// Runs every kernel of a batch, and gives what they wrote to the output.
    fn launch_all(
        &self,
        batch: &Batch,
        input: &Input,
        buffers: &mut Buffers,
    ) -> Result<Vec<u64>, GpuError> {
        self.stream.memcpy_htod(&input.words, &mut buffers.input)?;
        self.stream.memset_zeros(&mut buffers.output)?;
        for colour in 0..batch.colours.len() {
            self.list_placements(batch, colour, input, buffers)?;
            self.fill_tables(batch, colour, input, buffers)?;
        }
        self.add_products(batch, input, buffers)?;
        // Waiting for this event sleeps, where the copy alone would spin.
        self.stream.record_event(Some(CUevent_flags::CU_EVENT_BLOCKING_SYNC))?.synchronize()?;
        let output = self.stream.clone_dtoh(&buffers.output.slice(..output_words(batch)))?;
        self.stream.synchronize()?;
        Ok(output)
    }

    fn list_placements(
        &self,
        batch: &Batch,
        number: usize,
        input: &Input,
        buffers: &mut Buffers,
    ) -> Result<(), GpuError> {
        let colour = &batch.colours[number];
        let parts = &input.colours[number];
        let classes = buffers.input.slice(parts.listed_classes.clone());
        let sources = buffers.input.slice(parts.sources.clone());
        let room = buffers.placements.len() as u32;
        let mut status = buffers.output.slice_mut(number * STATUS_WORDS..);
        let config = LaunchConfig {
            grid_dim: (colour.listed_classes.len() as u32, colour.sources.len() as u32, 1),
            block_dim: (SMALL_BLOCK, 1, 1),
            shared_mem_bytes: 16,
        };
        let mut launch = self.stream.launch_builder(&self.gpu.list_placements);
        launch.arg(&classes).arg(&sources).arg(&mut buffers.lists).arg(&mut buffers.placements);
        launch.arg(&room).arg(&mut status);
        // SAFETY: the arguments are those of the kernel. `lists` has a place for each block, and the
        // kernel writes no more placements than `room`.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn fill_tables(
        &self,
        batch: &Batch,
        number: usize,
        input: &Input,
        buffers: &mut Buffers,
    ) -> Result<(), GpuError> {
        let colour = &batch.colours[number];
        let function = &self.gpu.fill_tables;
        let shape = BlockShape::best_for(colour, self.gpu.shared_bytes, |shape| {
            let bytes = shape.bytes() as usize;
            Ok(function.occupancy_max_active_blocks_per_multiprocessor(
                shape.threads(),
                bytes,
                None,
            )?)
        })?;
        let parts = &input.colours[number];
        let tables = buffers.input.slice(parts.tables.clone());
        let sources = buffers.input.slice(parts.sources.clone());
        let columns = buffers.input.slice(parts.searched_columns.clone());
        let width = batch.searched_cells.len() as u32;
        let height = batch.listed_cells.len() as u32;
        let counted_columns = (1u32 << colour.last_column) - 1;
        let mut status = buffers.output.slice_mut(number * STATUS_WORDS..);
        let config = LaunchConfig {
            grid_dim: (colour.tables.len() as u32, colour.sources.len() as u32, 1),
            block_dim: (shape.threads(), 1, 1),
            shared_mem_bytes: shape.bytes(),
        };
        let mut launch = self.stream.launch_builder(function);
        launch.arg(&tables).arg(&sources).arg(&buffers.lists).arg(&buffers.placements);
        launch.arg(&columns).arg(&width).arg(&height).arg(&counted_columns);
        launch.arg(&shape.counter_bytes).arg(&shape.warp_bytes).arg(&batch.most_count);
        launch.arg(&mut buffers.counts[number]).arg(&mut status);
        // SAFETY: the arguments are those of the kernel, and the batch is consistent. `counts` has every
        // entry of every table, and `shape` has the shared memory that the kernel lays out.
        unsafe { launch.launch(config) }?;
        Ok(())
    }

    fn add_products(
        &self,
        batch: &Batch,
        input: &Input,
        buffers: &mut Buffers,
    ) -> Result<(), GpuError> {
        let terms = buffers.input.slice(input.terms.clone());
        let listed_cells = buffers.input.slice(input.listed_cells.clone());
        let searched_cells = buffers.input.slice(input.searched_cells.clone());
        let width = batch.searched_cells.len() as u32;
        let [heavy, light] = &buffers.counts;
        let mut sums = buffers.output.slice_mut(2 * STATUS_WORDS..);
        let config = LaunchConfig {
            grid_dim: (batch.terms.len() as u32, batch.listed_cells.len() as u32, 1),
            block_dim: (SMALL_BLOCK, 1, 1),
            shared_mem_bytes: 0,
        };
        let mut launch = self.stream.launch_builder(&self.gpu.add_products);
        launch.arg(&terms).arg(&listed_cells).arg(&searched_cells).arg(&width);
        launch.arg(heavy).arg(light).arg(&mut sums);
        // SAFETY: the arguments are those of the kernel, the batch is consistent, and `sums` has a place
        // for each term.
        unsafe { launch.launch(config) }?;
        Ok(())
    }
}

fn list_count(colour: &Colour) -> usize {
    colour.listed_classes.len() * colour.sources.len()
}

/// If there turn out to be more, the batch is run again with room for them.
fn rough_placements(colour: &Colour) -> usize {
    list_count(colour) * colour.list_length
}

fn output_words(batch: &Batch) -> usize {
    2 * STATUS_WORDS + batch.terms.len() * SUM_WORDS
}
