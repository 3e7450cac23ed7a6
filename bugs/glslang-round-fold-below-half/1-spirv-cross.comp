#version 450
layout(local_size_x = 16, local_size_y = 1, local_size_z = 1) in;

struct _22
{
    double _m0;
};

layout(set = 0, binding = 4, std430) buffer _24_26
{
    _22 _m0[];
} _26;

double f0()
{
    return round(0.49999999999999994448884876874217lf);
}

void main()
{
    _26._m0[(gl_GlobalInvocationID.x * 2u) + 1u]._m0 = f0();
}

