//! Compute pipelines over one buffer that the host can see.

use std::{
    ffi::{CStr, CString},
    io::Cursor,
};

use anyhow::{Context, Result};
use ash::{Device, khr::pipeline_executable_properties::Device as Executables, vk};
use canonball_formats::{Cells, Format};

use crate::driver::interface::{Compiled, Open};

const BINDINGS: u32 = Cells::VIEWS.len() as u32;
const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;

pub(crate) struct Compute {
    device: Device,
    memories: vk::PhysicalDeviceMemoryProperties,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    pipeline: vk::Pipeline,
    buffer: Option<Buffer>,
    /// If the driver is to keep the code of each pipeline.
    executables: Option<Executables>,
}

#[derive(Clone, Copy)]
struct Buffer {
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    mapped: *mut u8,
    size: usize,
}

impl Compute {
    pub(super) fn new(
        device: Device,
        family: u32,
        memories: vk::PhysicalDeviceMemoryProperties,
        executables: Option<Executables>,
    ) -> Result<Self> {
        let binding = |number| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(STORAGE)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = (0..BINDINGS).map(binding).collect();
        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: BINDINGS }];
        let resettable = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER;
        // SAFETY: each call gets handles that this device has just made, and `family` has one queue.
        unsafe {
            let set_layouts = [device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let sets = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let commands = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(family).flags(resettable),
                None,
            )?;
            Ok(Self {
                queue: device.get_device_queue(family, 0),
                commands: device.allocate_command_buffers(
                    &vk::CommandBufferAllocateInfo::default()
                        .command_pool(commands)
                        .command_buffer_count(1),
                )?[0],
                layout: device.create_pipeline_layout(
                    &vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts),
                    None,
                )?,
                set: device.allocate_descriptor_sets(
                    &vk::DescriptorSetAllocateInfo::default()
                        .descriptor_pool(sets)
                        .set_layouts(&set_layouts),
                )?[0],
                pipeline: vk::Pipeline::null(),
                buffer: None,
                executables,
                memories,
                device,
            })
        }
    }

    /// One of at least `size` bytes, bound to every binding.
    fn buffer(&mut self, size: usize) -> Result<Buffer> {
        if let Some(buffer) = self.buffer.filter(|buffer| buffer.size >= size) {
            return Ok(buffer);
        }
        let (device, size) = (&self.device, size.next_power_of_two());
        let info = vk::BufferCreateInfo::default()
            .size(size as u64)
            .usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        // SAFETY: the queue is idle, so nothing uses the old buffer or the descriptor set.
        unsafe {
            if let Some(old) = self.buffer.take() {
                device.destroy_buffer(old.handle, None);
                device.free_memory(old.memory, None);
            }
            let handle = device.create_buffer(&info, None)?;
            let needs = device.get_buffer_memory_requirements(handle);
            let allocation = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index(self.memory_type(needs.memory_type_bits)?);
            let memory = device.allocate_memory(&allocation, None).context("vkAllocateMemory")?;
            device.bind_buffer_memory(handle, memory, 0)?;
            let mapped =
                device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast();
            let whole =
                [vk::DescriptorBufferInfo { buffer: handle, offset: 0, range: vk::WHOLE_SIZE }];
            let write = |binding| {
                vk::WriteDescriptorSet::default()
                    .dst_set(self.set)
                    .dst_binding(binding)
                    .descriptor_type(STORAGE)
                    .buffer_info(&whole)
            };
            device.update_descriptor_sets(&(0..BINDINGS).map(write).collect::<Vec<_>>(), &[]);
            Ok(*self.buffer.insert(Buffer { handle, memory, mapped, size }))
        }
    }

    /// Coherent with the host, and if possible cached, without which reading it back is very slow.
    fn memory_type(&self, allowed: u32) -> Result<u32> {
        use vk::MemoryPropertyFlags as Flags;
        let types = (0..).zip(self.memories.memory_types_as_slice());
        let usable = types.filter(|(index, ty)| {
            allowed >> index & 1 == 1
                && ty.property_flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT)
        });
        let best = usable.min_by_key(|(_, ty)| !ty.property_flags.contains(Flags::HOST_CACHED));
        Ok(best.context("it has no memory that the host can see")?.0)
    }
}

impl Open for Compute {
    fn load(&mut self, module: &[u8], _: Format, entry_point: &str) -> Result<()> {
        let (device, words) = (&self.device, ash::util::read_spv(&mut Cursor::new(module))?);
        // SAFETY: the queue is idle. A module that is not valid harms only this process.
        unsafe {
            device.destroy_pipeline(std::mem::take(&mut self.pipeline), None);
            let shader = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
                .context("vkCreateShaderModule")?;
            let name = CString::new(entry_point)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(shader)
                .name(&name);
            let mut info =
                vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            if self.executables.is_some() {
                info.flags = vk::PipelineCreateFlags::CAPTURE_INTERNAL_REPRESENTATIONS_KHR;
            }
            let made = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            self.pipeline =
                made.map_err(|(_, error)| error).context("vkCreateComputePipelines")?[0];
            device.destroy_shader_module(shader, None);
        }
        Ok(())
    }

    fn compiled(&self) -> Result<Compiled> {
        let Some(executables) = &self.executables else { return Ok(Compiled::default()) };
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(self.pipeline);
        // SAFETY: the pipeline was made to be captured, and has one executable. The first call gives
        // the size of each text, and the second fills buffers of those sizes.
        let (forms, texts) = unsafe {
            let mut forms = executables.get_pipeline_executable_internal_representations(&info)?;
            let mut texts: Vec<_> = forms.iter().map(|form| vec![0u8; form.data_size]).collect();
            forms
                .iter_mut()
                .zip(&mut texts)
                .for_each(|(form, text)| form.p_data = text.as_mut_ptr().cast());
            let fill = executables.fp().get_pipeline_executable_internal_representations_khr;
            fill(self.device.handle(), &info, &mut (forms.len() as u32), forms.as_mut_ptr())
                .result()?;
            (forms, texts)
        };
        let text = |name: &str| {
            let is_it = |form: &vk::PipelineExecutableInternalRepresentationKHR| {
                form.name_as_c_str().is_ok_and(|own| own.to_bytes().starts_with(name.as_bytes()))
            };
            let text = forms
                .iter()
                .position(is_it)
                .and_then(|at| CStr::from_bytes_until_nul(&texts[at]).ok());
            text.unwrap_or_default().to_string_lossy().into_owned()
        };
        Ok(Compiled { nir: text("NIR"), assembly: text("Assembly") })
    }

    fn run(&mut self, cells: &mut [u8], rows: usize) -> Result<()> {
        let mapped = self.buffer(cells.len())?.mapped;
        let (device, commands, compute) =
            (&self.device, self.commands, vk::PipelineBindPoint::COMPUTE);
        let to_host = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ)];
        let (shader, host) = (vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineStageFlags::HOST);
        // SAFETY: the mapping has room for the cells, and the host touches it only while the queue is
        // idle.
        unsafe {
            mapped.copy_from_nonoverlapping(cells.as_ptr(), cells.len());
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &[self.set], &[]);
            device.cmd_bind_pipeline(commands, compute, self.pipeline);
            device.cmd_dispatch(commands, (rows / Cells::WORKGROUP) as u32, 1, 1);
            device.cmd_pipeline_barrier(
                commands,
                shader,
                host,
                vk::DependencyFlags::empty(),
                &to_host,
                &[],
                &[],
            );
            device.end_command_buffer(commands)?;
            let submission =
                vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&commands));
            device
                .queue_submit(self.queue, &[submission], vk::Fence::null())
                .context("vkQueueSubmit")?;
            device.queue_wait_idle(self.queue).context("vkQueueWaitIdle")?;
            mapped.copy_to_nonoverlapping(cells.as_mut_ptr(), cells.len());
        }
        Ok(())
    }
}
