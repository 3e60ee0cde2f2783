//! Finds and opens devices.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ash::vk;

use crate::Error;
use crate::profile::{Features, profile};

const INSTALL_HINT: &str = "install your GPU's Vulkan driver, or Mesa's lavapipe to run on the CPU";

/// Mesa's `LP_MAX_TGSI_LOOP_ITERATIONS`, which no Vulkan limit reports.
const LAVAPIPE_ITERATIONS: u64 = 65_535;
/// The first release of Mesa that is known to have no such limit.
const UNLIMITED_LAVAPIPE: u32 = vk::make_api_version(0, 26, 2, 0);

/// The loader and the instance, which are made on first use and stay for the life of the process.
struct Instance {
    raw: ash::Instance,
    entry: ash::Entry,
}

fn instance() -> Result<&'static Instance, Error> {
    static INSTANCE: OnceLock<Result<Instance, Error>> = OnceLock::new();
    // SAFETY: the loader is the system's own, and is never unloaded.
    let create = || unsafe {
        let entry = ash::Entry::load();
        let entry = entry.map_err(|error| Error::NoDevice(format!("no loader ({error}); {INSTALL_HINT}")))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // Without this the loader hides drivers such as MoltenVK.
        let portability = [ash::khr::portability_enumeration::NAME.as_ptr()];
        if offers(&entry.enumerate_instance_extension_properties(None)?, ash::khr::portability_enumeration::NAME) {
            info = info.enabled_extension_names(&portability).flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        let raw = entry.create_instance(&info, None);
        let raw = raw.map_err(|error| Error::NoDevice(format!("no driver ({error:?}); {INSTALL_HINT}")))?;
        Ok(Instance { raw, entry })
    };
    INSTANCE.get_or_init(create).as_ref().map_err(Error::clone)
}

impl Instance {
    /// The device must offer cooperative matrices.
    unsafe fn matrix_sizes(&self, physical: vk::PhysicalDevice) -> Result<Vec<[u32; 3]>, Error> {
        let extension = ash::khr::cooperative_matrix::Instance::new(&self.entry, &self.raw);
        let mut products = unsafe { extension.get_physical_device_cooperative_matrix_properties(physical)? };
        products.retain(|product| {
            [product.a_type, product.b_type] == [vk::ComponentTypeKHR::FLOAT16; 2]
                && [product.c_type, product.result_type] == [vk::ComponentTypeKHR::FLOAT32; 2]
                && product.scope == vk::ScopeKHR::SUBGROUP
                && product.saturating_accumulation == vk::FALSE
        });
        Ok(products.iter().map(|product| [product.m_size, product.n_size, product.k_size]).collect())
    }
}

pub(crate) fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// A device that can be opened: one with Vulkan 1.2 or later, and a compute queue.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    physical: vk::PhysicalDevice,
    queue_family: u32,
    pub(crate) has_timestamps: bool,
    pub(crate) properties: vk::PhysicalDeviceProperties,
}

impl DeviceInfo {
    /// The name that the driver gives it.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// What it is, such as `discrete GPU` or `CPU`.
    pub fn kind(&self) -> &'static str {
        KINDS.get(self.rank()).map_or("other", |&(_, name)| name)
    }

    fn rank(&self) -> usize {
        KINDS.iter().position(|&(kind, _)| kind == self.properties.device_type).unwrap_or(KINDS.len())
    }
}

/// The kinds of device, the likely fastest first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete GPU"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated GPU"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual GPU"),
    (vk::PhysicalDeviceType::CPU, "CPU"),
];

/// An open device, with the features that it has turned on. Clones share it, and any thread may use it.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Gpu>);

pub(crate) struct Gpu {
    pub(crate) raw: ash::Device,
    pub(crate) info: DeviceInfo,
    pub(crate) max_allocation: u64,
    /// The loops of one invocation end early, with no error, after this many iterations in all.
    pub(crate) max_iterations: Option<u64>,
    /// M, N and K of each product of cooperative matrices that takes `f16` and sums in `f32`.
    pub(crate) matrix_sizes: Vec<[u32; 3]>,
    /// It is 0 before Vulkan 1.3.
    pub(crate) max_subgroup_size: u32,
    /// Vulkan leaves it to the caller to keep two threads off a queue.
    queue: Mutex<vk::Queue>,
    memory: vk::PhysicalDeviceMemoryProperties,
    profile: serde_json::Value,
}

/// Whether the driver is to guard each access against its buffer's range, which costs time.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Robust,
    Trusted,
}

impl Device {
    /// The devices that can be opened, with GPUs before CPUs.
    pub fn list() -> Result<Vec<DeviceInfo>, Error> {
        let instance = &instance()?.raw;
        // SAFETY: these only ask about handles that the instance gave.
        let describe = |physical| unsafe {
            let properties = instance.get_physical_device_properties(physical);
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
            let has_timestamps = families[family].timestamp_valid_bits > 0;
            let info = DeviceInfo { physical, queue_family: family as u32, has_timestamps, properties };
            (properties.api_version >= vk::API_VERSION_1_2).then_some(info)
        };
        // SAFETY: the instance is alive.
        let physical = unsafe { instance.enumerate_physical_devices() };
        let physical = physical.map_err(|error| Error::NoDevice(format!("no device ({error:?}); {INSTALL_HINT}")))?;
        let mut devices = Vec::from_iter(physical.into_iter().filter_map(describe));
        devices.sort_by_key(DeviceInfo::rank);
        Ok(devices)
    }

    /// Opens the device that has this position in [`list`](Self::list), or this text in its name; or else the first.
    pub fn open(choice: Option<&str>) -> Result<Self, Error> {
        Self::open_with(choice, Access::Trusted)
    }

    /// The device that every [`Dispatch`](crate::Dispatch) runs on.
    pub fn shared() -> Result<&'static Self, Error> {
        static SHARED: OnceLock<Result<Device, Error>> = OnceLock::new();
        SHARED.get_or_init(|| Self::open_with(None, Access::Robust)).as_ref().map_err(Error::clone)
    }

    fn open_with(choice: Option<&str>, access: Access) -> Result<Self, Error> {
        let devices = Self::list()?;
        if devices.is_empty() {
            return Err(Error::NoDevice(format!("no device has Vulkan 1.2 and a compute queue; {INSTALL_HINT}")));
        }
        /// A number such as 780 or 4090 is a part of a name.
        const LEAST_MODEL_NUMBER: usize = 100;
        let choice = choice.unwrap_or("0");
        let chosen = match choice.parse::<usize>() {
            Ok(position) if position < LEAST_MODEL_NUMBER => devices.get(position),
            _ => devices.iter().find(|device| device.name().to_lowercase().contains(&choice.to_lowercase())),
        };
        let Some(info) = chosen else {
            let names = Vec::from_iter(devices.iter().enumerate().map(|(n, device)| format!("{n}: {}", device.name())));
            return Err(Error::NoDevice(format!("no device is `{choice}`; the devices are {}", names.join(", "))));
        };
        // SAFETY: only features and extensions that the device reports are asked for.
        unsafe { Gpu::open(instance()?, info.clone(), access) }.map(|gpu| Self(Arc::new(gpu)))
    }

    /// Which device this is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.info
    }

    /// Its features and limits as Vulkan Profiles JSON, which `--target-profile` takes.
    pub fn profile(&self) -> String {
        format!("{:#}\n", self.0.profile)
    }
}

impl Gpu {
    unsafe fn open(loaded: &Instance, info: DeviceInfo, access: Access) -> Result<Self, Error> {
        let (instance, physical) = (&loaded.raw, info.physical);
        unsafe {
            let offered = instance.enumerate_device_extension_properties(physical)?;
            let mut features = Features::default();
            let (mut chain, extensions) = features.chain(info.properties.api_version, &offered);
            instance.get_physical_device_features2(physical, &mut chain);
            if access == Access::Trusted {
                chain.features.robust_buffer_access = vk::FALSE;
            }
            let core = chain.features;

            let names = Vec::from_iter(extensions.iter().map(|name| name.as_ptr()));
            let queues =
                [vk::DeviceQueueCreateInfo::default().queue_family_index(info.queue_family).queue_priorities(&[1.0])];
            let create = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
            let raw = instance.create_device(physical, &create.push_next(&mut chain), None)?;

            let mut vulkan11 = vk::PhysicalDeviceVulkan11Properties::default();
            let mut vulkan12 = vk::PhysicalDeviceVulkan12Properties::default();
            let mut vulkan13 = vk::PhysicalDeviceVulkan13Properties::default();
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut vulkan11).push_next(&mut vulkan12);
            if info.properties.api_version >= vk::API_VERSION_1_3 {
                all = all.push_next(&mut vulkan13);
            }
            instance.get_physical_device_properties2(physical, &mut all);

            let is_old_lavapipe = vulkan12.driver_id == vk::DriverId::MESA_LLVMPIPE
                && info.properties.driver_version < UNLIMITED_LAVAPIPE;
            let has_matrices = features.has_matrices();
            let matrix_sizes = if has_matrices { loaded.matrix_sizes(physical)? } else { Vec::new() };

            Ok(Self {
                queue: Mutex::new(raw.get_device_queue(info.queue_family, 0)),
                memory: instance.get_physical_device_memory_properties(physical),
                max_iterations: is_old_lavapipe.then_some(LAVAPIPE_ITERATIONS),
                max_allocation: vulkan11.max_memory_allocation_size,
                profile: profile(
                    &info,
                    &extensions,
                    (&core, &features),
                    (&vulkan11, &vulkan12, &vulkan13, &matrix_sizes),
                ),
                max_subgroup_size: vulkan13.max_subgroup_size,
                matrix_sizes,
                raw,
                info,
            })
        }
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.info.properties.limits
    }

    pub(crate) fn queue_family(&self) -> u32 {
        self.info.queue_family
    }

    /// The first memory type among `allowed`, a mask, that has `flags`.
    pub(crate) fn memory_type(&self, allowed: u32, flags: vk::MemoryPropertyFlags) -> Result<u32, Error> {
        (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| allowed >> index & 1 == 1 && kind.property_flags.contains(flags))
            .map(|(index, _)| index)
            .ok_or_else(|| Error::Vulkan(format!("no memory type is {flags:?}")))
    }

    /// Runs recorded commands to their end. All that they use must be alive.
    pub(crate) unsafe fn submit(&self, commands: vk::CommandBuffer) -> Result<(), Error> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        unsafe {
            self.raw.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            Ok(self.raw.queue_wait_idle(*queue)?)
        }
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds a reference to it, and every submission has been waited for.
        unsafe { self.raw.destroy_device(None) }
    }
}
