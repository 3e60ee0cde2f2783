//! The one Vulkan device of the process, opened on first use and never closed.

use std::ffi::CStr;
use std::sync::{Mutex, OnceLock};

use ash::vk;

use crate::Error;

pub(crate) struct Gpu {
    pub(crate) device: ash::Device,
    pub(crate) queue_family: u32,
    /// Vulkan leaves it to the caller to keep two threads off a queue.
    pub(crate) queue: Mutex<vk::Queue>,
    memory: vk::PhysicalDeviceMemoryProperties,
    /// Keeps the loader mapped.
    _entry: ash::Entry,
}

impl Gpu {
    pub(crate) fn shared() -> Result<&'static Self, Error> {
        static GPU: OnceLock<Result<Gpu, Error>> = OnceLock::new();
        // SAFETY: the handles that `open` makes live as long as the process.
        GPU.get_or_init(|| unsafe { Self::open() }).as_ref().map_err(Error::clone)
    }

    unsafe fn open() -> Result<Self, Error> {
        unsafe {
            let entry = ash::Entry::load().map_err(|error| Error(format!("no loader: {error}")))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance = entry
                .create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)
                .map_err(|error| Error(format!("no driver ({error:?}); install one, or set VK_DRIVER_FILES")))?;
            let (physical, queue_family) = instance
                .enumerate_physical_devices()?
                .into_iter()
                .filter(|&physical| {
                    instance.get_physical_device_properties(physical).api_version >= vk::API_VERSION_1_3
                })
                .find_map(|physical| {
                    let families = instance.get_physical_device_queue_family_properties(physical);
                    let family =
                        families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE));
                    Some((physical, family? as u32))
                })
                .ok_or_else(|| Error("no Vulkan 1.3 device has a compute queue".into()))?;

            let available = instance.enumerate_device_extension_properties(physical)?;
            let has = |name: &CStr| available.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name));
            let mut extensions = Vec::new();
            let mut core11 = vk::PhysicalDeviceVulkan11Features::default();
            let mut core12 = vk::PhysicalDeviceVulkan12Features::default();
            let mut core13 = vk::PhysicalDeviceVulkan13Features::default();
            let mut atomic_float = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default();
            let mut atomic_float2 = vk::PhysicalDeviceShaderAtomicFloat2FeaturesEXT::default();
            let mut shared_layout = vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR::default();
            let mut features = vk::PhysicalDeviceFeatures2::default()
                .push_next(&mut core11)
                .push_next(&mut core12)
                .push_next(&mut core13);
            let optional: [(&CStr, &mut dyn vk::ExtendsPhysicalDeviceFeatures2); 3] = [
                (ash::ext::shader_atomic_float::NAME, &mut atomic_float),
                (ash::ext::shader_atomic_float2::NAME, &mut atomic_float2),
                (ash::khr::workgroup_memory_explicit_layout::NAME, &mut shared_layout),
            ];
            for (name, extension_features) in optional {
                if has(name) {
                    extensions.push(name.as_ptr());
                    features = features.push_next(extension_features);
                }
            }
            // What the device reports is what we ask for.
            instance.get_physical_device_features2(physical, &mut features);

            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            let queue = Mutex::new(device.get_device_queue(queue_family, 0));
            let memory = instance.get_physical_device_memory_properties(physical);
            Ok(Self { device, queue_family, queue, memory, _entry: entry })
        }
    }

    /// The first memory type that suits `needs` and has `flags`.
    pub(crate) fn memory_type(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<u32, Error> {
        (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| needs.memory_type_bits >> index & 1 == 1 && kind.property_flags.contains(flags))
            .map(|(index, _)| index)
            .ok_or_else(|| Error(format!("no memory type is {flags:?}")))
    }
}
