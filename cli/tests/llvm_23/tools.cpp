// opt, llc, llvm-as, llvm-dis and llvm-spirv for a release that is packaged only as libraries.
// The program is whichever tool it is called as. It takes the flags that Canonball and its reproducers use.

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace llvm {
class Module;
bool writeSpirv(Module *, std::ostream &, std::string &error);
} // namespace llvm

// This replaces the library's own, so that it uses no extension, as the real tool does by default.
namespace SPIRV {
struct TranslatorOpts {
    void enableAllExtensions();
};
void TranslatorOpts::enableAllExtensions() {}
} // namespace SPIRV

// No package has the headers of LLVM's C interface for this release.
using Handle = void *;
extern "C" {
void LLVMGetVersion(unsigned *, unsigned *, unsigned *);
void LLVMEnablePrettyStackTrace();
void LLVMParseCommandLineOptions(int, const char *const *, const char *);
Handle LLVMContextCreate();
int LLVMCreateMemoryBufferWithContentsOfFile(const char *, Handle *, char **);
int LLVMParseIRInContext(Handle, Handle, Handle *, char **);
int LLVMVerifyModule(Handle, int action, char **);
int LLVMPrintModuleToFile(Handle, const char *, char **);
int LLVMWriteBitcodeToFile(Handle, const char *);
const char *LLVMGetTarget(Handle);
void LLVMSetTarget(Handle, const char *);
char *LLVMNormalizeTargetTriple(const char *);
int LLVMGetTargetFromTriple(const char *, Handle *, char **);
Handle LLVMCreateTargetMachineOptions();
void LLVMTargetMachineOptionsSetCPU(Handle, const char *);
void LLVMTargetMachineOptionsSetFeatures(Handle, const char *);
void LLVMTargetMachineOptionsSetABI(Handle, const char *);
void LLVMTargetMachineOptionsSetCodeGenOptLevel(Handle, int);
void LLVMTargetMachineOptionsSetRelocMode(Handle, int);
Handle LLVMCreateTargetMachineWithOptions(Handle, const char *, Handle);
void LLVMSetTargetMachineAsmVerbosity(Handle, int);
Handle LLVMCreateTargetDataLayout(Handle);
void LLVMSetModuleDataLayout(Handle, Handle);
int LLVMTargetMachineEmitToFile(Handle, Handle, const char *, int is_object, char **);
Handle LLVMCreatePassBuilderOptions();
void LLVMPassBuilderOptionsSetSLPVectorization(Handle, int);
Handle LLVMRunPasses(Handle, const char *, Handle, Handle);
char *LLVMGetErrorMessage(Handle);

#define EACH_PART(DO, T) DO(T##TargetInfo) DO(T##Target) DO(T##TargetMC) DO(T##AsmPrinter)
#define EACH_TARGET(DO)                                                                       \
    EACH_PART(DO, X86) EACH_PART(DO, AArch64) EACH_PART(DO, ARM) EACH_PART(DO, RISCV)         \
    EACH_PART(DO, NVPTX) EACH_PART(DO, AMDGPU) EACH_PART(DO, SPIRV)                           \
    DO(AArch64AsmParser) DO(ARMAsmParser) DO(RISCVAsmParser)
#define DECLARE(PART) void LLVMInitialize##PART();
#define INITIALIZE(PART) LLVMInitialize##PART();
EACH_TARGET(DECLARE)
}

namespace {

enum { ABORT_PROCESS = 0, RETURN_STATUS = 2, DEFAULT_RELOCATION = 0, POSITION_INDEPENDENT = 2 };

struct Flags {
    std::string input = "-", output = "-", passes, triple, cpu, features, abi, level, filetype, relocation;
    /// Those that LLVM's libraries define themselves.
    std::vector<const char *> others;
};

[[noreturn]] void fail(const std::string &message) {
    std::fprintf(stderr, "error: %s\n", message.c_str());
    std::exit(1);
}

Flags parse(char **words) {
    Flags flags;
    flags.others.push_back(*words++);
    for (; *words; words++) {
        std::string word = *words;
        auto take = [&](const std::string &prefix, std::string &value) {
            return word.starts_with(prefix) && (value = word.substr(prefix.size()), true);
        };
        std::string features;
        if (word == "-o" && words[1]) flags.output = *++words;
        else if (word == "-" || !word.starts_with('-')) flags.input = word;
        else if (take("-mattr=", features)) flags.features += (flags.features.empty() ? "" : ",") + features;
        else if (word != "-S" && !take("-passes=", flags.passes) && !take("-mtriple=", flags.triple) &&
                 !take("-mcpu=", flags.cpu) && !take("-target-abi=", flags.abi) && !take("-O", flags.level) &&
                 !take("-filetype=", flags.filetype) && !take("-relocation-model=", flags.relocation))
            flags.others.push_back(*words);
    }
    return flags;
}

Handle read(const std::string &file) {
    Handle buffer, module;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(file == "-" ? "/dev/stdin" : file.c_str(), &buffer, &message) ||
        LLVMParseIRInContext(LLVMContextCreate(), buffer, &module, &message) ||
        LLVMVerifyModule(module, RETURN_STATUS, &message))
        fail(message);
    return module;
}

/// Gives the module the target's triple and layout too.
Handle target_machine(Handle module, const std::string &named, const Flags &flags) {
    const char *triple = LLVMNormalizeTargetTriple(named.c_str());
    Handle target, options = LLVMCreateTargetMachineOptions();
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message)) fail(message);
    LLVMTargetMachineOptionsSetCPU(options, flags.cpu.c_str());
    LLVMTargetMachineOptionsSetFeatures(options, flags.features.c_str());
    LLVMTargetMachineOptionsSetABI(options, flags.abi.c_str());
    LLVMTargetMachineOptionsSetCodeGenOptLevel(options, flags.level.empty() ? 2 : std::atoi(flags.level.c_str()));
    LLVMTargetMachineOptionsSetRelocMode(options, flags.relocation == "pic" ? POSITION_INDEPENDENT : DEFAULT_RELOCATION);
    Handle machine = LLVMCreateTargetMachineWithOptions(target, triple, options);
    LLVMSetTargetMachineAsmVerbosity(machine, true);
    LLVMSetTarget(module, triple);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
    return machine;
}

} // namespace

int main(int count, char **words) {
    std::string tool = std::filesystem::path(words[0]).filename();
    if (count == 2 && std::string(words[1]) == "--version") {
        unsigned major, minor, patch;
        LLVMGetVersion(&major, &minor, &patch);
        return std::printf("LLVM version %u.%u.%u\n", major, minor, patch), 0;
    }
    LLVMEnablePrettyStackTrace();
    EACH_TARGET(INITIALIZE)
    Flags flags = parse(words);
    // Canonball asks only for float controls, which SPIR-V 1.4 has without an extension.
    if (tool.starts_with("llvm-spirv"))
        std::erase_if(flags.others, [](std::string flag) { return flag.starts_with("--spirv-ext="); });
    LLVMParseCommandLineOptions(flags.others.size(), flags.others.data(), nullptr);

    Handle module = read(flags.input);
    std::string triple = flags.triple.empty() ? LLVMGetTarget(module) : flags.triple;
    char *message;
    if (tool.starts_with("llc")) {
        Handle machine = target_machine(module, triple.empty() ? "x86_64-unknown-linux-gnu" : triple, flags);
        if (LLVMTargetMachineEmitToFile(machine, module, flags.output.c_str(), flags.filetype == "obj", &message))
            fail(message);
    } else if (tool.starts_with("llvm-spirv")) {
        std::ofstream output(flags.output, std::ios::binary);
        std::string error;
        if (!llvm::writeSpirv(static_cast<llvm::Module *>(module), output, error)) fail(error);
    } else if (tool.starts_with("llvm-as")) {
        if (LLVMWriteBitcodeToFile(module, flags.output.c_str())) fail("cannot write " + flags.output);
    } else {
        bool has_target = tool.starts_with("opt") && !triple.empty() && !triple.starts_with("spir64");
        Handle machine = has_target ? target_machine(module, triple, flags) : nullptr;
        Handle options = LLVMCreatePassBuilderOptions();
        LLVMPassBuilderOptionsSetSLPVectorization(options, true);
        std::string passes = flags.level.empty() ? flags.passes : "default<O" + flags.level + ">";
        if (Handle error = LLVMRunPasses(module, passes.empty() ? "verify" : passes.c_str(), machine, options))
            fail(LLVMGetErrorMessage(error));
        LLVMVerifyModule(module, ABORT_PROCESS, nullptr);
        if (LLVMPrintModuleToFile(module, flags.output.c_str(), &message)) fail(message);
    }
}
