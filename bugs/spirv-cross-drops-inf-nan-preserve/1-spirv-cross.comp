#version 450
layout(local_size_x = 16, local_size_y = 1, local_size_z = 1) in;

struct _22
{
    float _m0;
    uint _m1;
};

layout(set = 0, binding = 3, std430) buffer _24_26
{
    _22 _m0[];
} _26;

float f0(float _5)
{
    precise float _7 = _5 * 0.0;
    return _7;
}

void main()
{
    uint _21 = gl_GlobalInvocationID.x * 3u;
    _26._m0[_21 + 2u]._m0 = f0(_26._m0[_21 + 1u]._m0);
}

