/* A stand-in for an AMD card, in the place of libvulkan.so.1. It is no GPU: lavapipe runs each shader,
   and the assembly is what the real RADV makes of it, through the program that RADV_PROGRAM names.
   REAL_LOADER and RADV_PROGRAM are given to the compiler. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define REAL(name) static PFN_##name real_##name
REAL(vkGetPhysicalDeviceProperties);
REAL(vkGetPhysicalDeviceProperties2);
REAL(vkEnumerateDeviceExtensionProperties);
REAL(vkCreateDevice);
REAL(vkGetDeviceProcAddr);
REAL(vkCreateShaderModule);

static const char NAME[] = "Stand-in (RADV NAVI21)", EXTENSION[] = "VK_KHR_pipeline_executable_properties";
static char listing[1 << 24];

static void own_vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    real_vkGetPhysicalDeviceProperties(device, properties);
    strcpy(properties->deviceName, NAME);
}

static void own_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
    real_vkGetPhysicalDeviceProperties2(device, all);
    strcpy(all->properties.deviceName, NAME);
}

/* It takes the place of the first one, which nothing here needs. */
static VkResult own_vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer, uint32_t *count, VkExtensionProperties *all) {
    VkResult result = real_vkEnumerateDeviceExtensionProperties(device, layer, count, all);
    if (all) strcpy(all[0].extensionName, EXTENSION);
    return result;
}

static VkResult own_vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *asked, const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo info = *asked;
    if (!info.enabledExtensionCount || strcmp(info.ppEnabledExtensionNames[--info.enabledExtensionCount], EXTENSION)) abort();
    /* The extension's features are the first in the chain. */
    info.pNext = ((const VkBaseInStructure *)info.pNext)->pNext;
    return real_vkCreateDevice(physical, &info, allocator, device);
}

static VkResult own_vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info, const VkAllocationCallbacks *allocator, VkShaderModule *module) {
    FILE *file = fopen("shader.spv", "wb");
    if (!file || fwrite(info->pCode, info->codeSize, 1, file) != 1 || fclose(file)) abort();
    if (system("env -u LD_LIBRARY_PATH -u VK_ICD_FILENAMES -u VK_DRIVER_FILES " RADV_PROGRAM " navi21 shader.spv -o listing.s")) abort();
    if (!(file = fopen("listing.s", "r"))) abort();
    listing[fread(listing, 1, sizeof listing - 1, file)] = 0;
    fclose(file);
    *strstr(listing, "\n;; NIR") = 0;
    return real_vkCreateShaderModule(device, info, allocator, module);
}

static VkResult representations(VkDevice device, const VkPipelineExecutableInfoKHR *info, uint32_t *count, VkPipelineExecutableInternalRepresentationKHR *forms) {
    const char *assembly = strstr(listing, "\nBB0:") + 1;
    (void)device, (void)info, *count = 1;
    if (!forms) return VK_SUCCESS;
    strcpy(forms->name, "Assembly");
    if (forms->pData) memcpy(forms->pData, assembly, forms->dataSize);
    forms->dataSize = strlen(assembly) + 1;
    return VK_SUCCESS;
}

#define WRAP(function) if (!strcmp(name, #function)) return real_##function = (PFN_##function)real, (PFN_vkVoidFunction)own_##function

static PFN_vkVoidFunction own_vkGetDeviceProcAddr(VkDevice device, const char *name) {
    PFN_vkVoidFunction real = real_vkGetDeviceProcAddr(device, name);
    WRAP(vkCreateShaderModule);
    return strcmp(name, "vkGetPipelineExecutableInternalRepresentationsKHR") ? real : (PFN_vkVoidFunction)representations;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    void *loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_DEEPBIND);
    PFN_vkVoidFunction real = ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(instance, name);
    WRAP(vkGetPhysicalDeviceProperties);
    WRAP(vkGetPhysicalDeviceProperties2);
    WRAP(vkEnumerateDeviceExtensionProperties);
    WRAP(vkCreateDevice);
    WRAP(vkGetDeviceProcAddr);
    return real;
}
