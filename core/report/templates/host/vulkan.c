#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
enum { VIEWS = 5 };

static VkPhysicalDevice find(const char *name) {
    VkApplicationInfo application = { TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2 };
    VkInstance instance;
    DO(vkCreateInstance(&(VkInstanceCreateInfo){ TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application }, 0, &instance));
    VkPhysicalDevice all[64];
    uint32_t count = 64;
    DO(vkEnumeratePhysicalDevices(instance, &count, all));
    for (uint32_t at = 0; at < count; at++) {
        VkPhysicalDeviceDriverProperties driver = { TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES) };
        VkPhysicalDeviceProperties2 device = { TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &driver };
        vkGetPhysicalDeviceProperties2(all[at], &device);
        if (has_in_name(device.properties.deviceName, name))
            return announce(device.properties.deviceName, driver.driverInfo), all[at];
    }
    return require(1, "the search for the device"), all[0];
}

static void run(const char *name) {
    VkPhysicalDevice physical = find(name);

    /* Every feature that the device has. Older headers lack VK_KHR_shader_float_controls2. */
    struct { VkStructureType type; void *next; VkBool32 shaderFloatControls2; } controls2 = { 1000528000, 0, 0 };
    VkPhysicalDeviceVulkan12Features features12 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &controls2 };
    VkPhysicalDeviceVulkan11Features features11 = { TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &features12 };
    VkPhysicalDeviceFeatures2 features = { TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features11 };
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = 0;
    if (!controls2.shaderFloatControls2) features12.pNext = 0;
{%- if !requirements.is_empty() %}

    /* A driver takes a shader that it does not support, and then owes it nothing. */
    VkPhysicalDeviceFloatControlsProperties controls = { TYPE(PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES) };
    vkGetPhysicalDeviceProperties2(physical, &(VkPhysicalDeviceProperties2){ TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &controls });
{%- for requirement in requirements %}
    require(!{{ requirement.structure }}.{{ requirement.name }}, "the search for {{ requirement.name }}");
{%- endfor %}
{%- endif %}

    VkQueueFamilyProperties families[32];
    uint32_t count = 32, family = 0, memory_type = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (!(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT)) family++;
    VkDeviceQueueCreateInfo queues = { TYPE(DEVICE_QUEUE_CREATE_INFO), .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){ 1 } };
    VkDevice device;
    DO(vkCreateDevice(physical, &(VkDeviceCreateInfo){ TYPE(DEVICE_CREATE_INFO), .pNext = &features,
        .queueCreateInfoCount = 1, .pQueueCreateInfos = &queues, .enabledExtensionCount = controls2.shaderFloatControls2,
        .ppEnabledExtensionNames = &(const char *){ "VK_KHR_shader_float_controls2" } }, 0, &device));

    VkBuffer buffer;
    DO(vkCreateBuffer(device, &(VkBufferCreateInfo){ TYPE(BUFFER_CREATE_INFO), .size = sizeof cells, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT }, 0, &buffer));
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memories;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(physical, &memories);
    VkFlags shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    while (!(needs.memoryTypeBits >> memory_type & 1) || ~memories.memoryTypes[memory_type].propertyFlags & shared) memory_type++;
    VkDeviceMemory memory;
    void *mapped;
    DO(vkAllocateMemory(device, &(VkMemoryAllocateInfo){ TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size, .memoryTypeIndex = memory_type }, 0, &memory));
    DO(vkBindBufferMemory(device, buffer, memory, 0));
    DO(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    memcpy(mapped, cells, sizeof cells);

    /* The shader sees the one buffer at a binding for each type of lane. */
    VkDescriptorSetLayoutBinding bindings[VIEWS];
    for (uint32_t at = 0; at < VIEWS; at++)
        bindings[at] = (VkDescriptorSetLayoutBinding){ at, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, 0 };
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    DO(vkCreateDescriptorSetLayout(device, &(VkDescriptorSetLayoutCreateInfo){ TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = VIEWS, .pBindings = bindings }, 0, &set_layout));
    DO(vkCreateDescriptorPool(device, &(VkDescriptorPoolCreateInfo){ TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){ VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VIEWS } }, 0, &pool));
    DO(vkAllocateDescriptorSets(device, &(VkDescriptorSetAllocateInfo){ TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = pool, .descriptorSetCount = 1, .pSetLayouts = &set_layout }, &set));
    for (uint32_t at = 0; at < VIEWS; at++)
        vkUpdateDescriptorSets(device, 1, &(VkWriteDescriptorSet){ TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set, .dstBinding = at, .descriptorCount = 1,
            .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &(VkDescriptorBufferInfo){ buffer, 0, VK_WHOLE_SIZE } }, 0, 0);

    VkShaderModule shader;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    DO(vkCreateShaderModule(device, &(VkShaderModuleCreateInfo){ TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = module_size, .pCode = (void *)module }, 0, &shader));
    DO(vkCreatePipelineLayout(device, &(VkPipelineLayoutCreateInfo){ TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &set_layout }, 0, &layout));
    DO(vkCreateComputePipelines(device, 0, 1, &(VkComputePipelineCreateInfo){ TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = { TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = shader, .pName = "{{ entry_point }}" } }, 0, &pipeline));

    VkCommandPool commands_pool;
    VkCommandBuffer commands;
    VkQueue queue;
    DO(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){ TYPE(COMMAND_POOL_CREATE_INFO), .queueFamilyIndex = family }, 0, &commands_pool));
    DO(vkAllocateCommandBuffers(device, &(VkCommandBufferAllocateInfo){ TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = commands_pool, .commandBufferCount = 1 }, &commands));
    DO(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){ TYPE(COMMAND_BUFFER_BEGIN_INFO) }));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
        &(VkMemoryBarrier){ TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT, .dstAccessMask = VK_ACCESS_HOST_READ_BIT }, 0, 0, 0, 0);
    DO(vkEndCommandBuffer(commands));
    vkGetDeviceQueue(device, family, 0, &queue);
    if (vkQueueSubmit(queue, 1, &(VkSubmitInfo){ TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands }, 0)) abort();
    if (vkQueueWaitIdle(queue)) abort();
    memcpy(cells, mapped, sizeof cells);
}
