/* A stand-in for two cards, in the place of libvulkan.so.1. They are no GPUs: each is lavapipe under the name
   in CARD_0 or CARD_1, of the vendor in CARD_VENDOR. The number of each card that is opened goes to the file
   in CARD_LOG. REAL_LOADER is given to the compiler. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

/* The lowest bit of a handle tells the two apart. */
#define CARD(device) ((int)((uintptr_t)(device) & 1))
#define LAVAPIPE(device) ((VkPhysicalDevice)((uintptr_t)(device) & ~(uintptr_t)1))
#define REAL(name) ((PFN_##name)real(#name))

static VkInstance instance;

static PFN_vkVoidFunction real(const char *name) {
    void *loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_DEEPBIND);
    return ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(instance, name);
}

/* RADV then adds LLVM's version to what it says. */
static const char *compiler(void) {
    const char *debug = getenv("RADV_DEBUG");
    return debug && strstr(debug, "llvm") ? " (LLVM 15.0.6)" : "";
}

static VkResult own_vkEnumeratePhysicalDevices(VkInstance own, uint32_t *count, VkPhysicalDevice *all) {
    VkPhysicalDevice lavapipe;
    uint32_t one = 1;
    VkResult result = REAL(vkEnumeratePhysicalDevices)(own, &one, &lavapipe);
    if (all) all[0] = lavapipe, all[1] = (VkPhysicalDevice)((uintptr_t)lavapipe | 1);
    *count = 2;
    return result;
}

static void own_vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    REAL(vkGetPhysicalDeviceProperties)(LAVAPIPE(device), properties);
    const char *name = getenv(CARD(device) ? "CARD_1" : "CARD_0");
    int length = strcspn(name, ")");
    snprintf(properties->deviceName, sizeof properties->deviceName, "%.*s%s%s", length, name, compiler(), name + length);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    properties->vendorID = strtol(getenv("CARD_VENDOR"), 0, 16), properties->deviceID = CARD(device);
}

static void own_vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *all) {
    REAL(vkGetPhysicalDeviceProperties2)(LAVAPIPE(device), all);
    own_vkGetPhysicalDeviceProperties(device, &all->properties);
    for (VkBaseOutStructure *part = all->pNext; part; part = part->pNext) {
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
            ((VkPhysicalDevicePCIBusInfoPropertiesEXT *)part)->pciBus = CARD(device);
        if (part->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
            sprintf(((VkPhysicalDeviceDriverProperties *)part)->driverInfo, "Mesa 25.0.7%s", compiler());
    }
}

/* It takes the place of the first one, which nothing here needs. */
static VkResult own_vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer, uint32_t *count, VkExtensionProperties *all) {
    VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(LAVAPIPE(device), layer, count, all);
    if (all) strcpy(all[0].extensionName, "VK_EXT_pci_bus_info");
    return result;
}

static VkResult own_vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator, VkDevice *device) {
    FILE *log = fopen(getenv("CARD_LOG"), "a");
    if (!log || fprintf(log, "%d\n", CARD(physical)) < 0 || fclose(log)) abort();
    return REAL(vkCreateDevice)(LAVAPIPE(physical), info, allocator, device);
}

static void own_vkGetPhysicalDeviceFeatures2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *all) {
    REAL(vkGetPhysicalDeviceFeatures2)(LAVAPIPE(device), all);
}

static void own_vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t *count, VkQueueFamilyProperties *all) {
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(LAVAPIPE(device), count, all);
}

static void own_vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties *all) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(LAVAPIPE(device), all);
}

#define WRAP(function) if (!strcmp(name, #function)) return (PFN_vkVoidFunction)own_##function

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance own, const char *name) {
    instance = own;
    WRAP(vkEnumeratePhysicalDevices);
    WRAP(vkGetPhysicalDeviceProperties);
    WRAP(vkGetPhysicalDeviceProperties2);
    WRAP(vkEnumerateDeviceExtensionProperties);
    WRAP(vkCreateDevice);
    WRAP(vkGetPhysicalDeviceFeatures2);
    WRAP(vkGetPhysicalDeviceQueueFamilyProperties);
    WRAP(vkGetPhysicalDeviceMemoryProperties);
    return real(name);
}
