#version 450
layout(local_size_x = 16, local_size_y = 1, local_size_z = 1) in;

struct _22
{
    float _m0;
    uint _m1;
};

struct _35
{
    uint _m0;
    uint _m1;
};

layout(set = 0, binding = 3, std430) buffer _24_26
{
    _22 _m0[];
} _26;

layout(set = 0, binding = 0, std430) buffer _37_39
{
    _35 _m0[];
} _39;

bool f0(float _6)
{
    return _6 != _6;
}

void main()
{
    uint _21 = gl_GlobalInvocationID.x * 3u;
    _39._m0[_21 + 2u]._m0 = uint(f0(_26._m0[_21 + 1u]._m0));
}

