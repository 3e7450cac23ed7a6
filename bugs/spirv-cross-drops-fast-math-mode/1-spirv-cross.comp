#version 450
#if defined(GL_AMD_gpu_shader_half_float)
#extension GL_AMD_gpu_shader_half_float : require
#elif defined(GL_EXT_shader_explicit_arithmetic_types_float16)
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#else
#error No extension available for FP16.
#endif
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 16, local_size_y = 1, local_size_z = 1) in;

struct _21
{
    float _m0;
    uint _m1;
};

layout(set = 0, binding = 3, std430) buffer _23_25
{
    _21 _m0[];
} _25;

float f0(float _5)
{
    return _5 - _5;
}

void main()
{
    uint _20 = gl_GlobalInvocationID.x * 3u;
    _25._m0[_20 + 2u]._m0 = f0(_25._m0[_20 + 1u]._m0);
}

