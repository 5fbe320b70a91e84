// An example for Unity's built-in render pipeline. Compiled and checked by numbers, but not run in Unity.
// Draw each stroke once more for each operation. Only the parent's matrices are set, so strokes may be batched.
Shader "Curved Screen/Mirror"
{
    Properties
    {
        _MainTex ("Picture", 2D) = "white" {}
        _Lit ("Lit", Range(0, 1)) = 0
        [Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull (Front for a reflection)", Float) = 1
    }
    SubShader
    {
        Tags { "RenderType" = "Opaque" }
        Pass
        {
            Tags { "LightMode" = "ForwardBase" }
            Cull [_Cull]
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"
            #include "CurvedScreen.hlsl"

            Texture2D _MainTex;
            SamplerState sampler_MainTex;
            float4x4 _Parent, _ParentInverse, _Operation, _OperationInverse;
            float _Lit;

            struct Varyings
            {
                float4 position : SV_POSITION;
                float2 uv : TEXCOORD0;
                float3 normal : TEXCOORD1;
            };

            Varyings vert(float4 vertex : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0)
            {
                float3 world = mul(unity_ObjectToWorld, vertex).xyz;
                world = curved_screen_mirror(world, _Parent, _ParentInverse, _Operation);
                float4x4 back = mul(unity_WorldToObject, mul(_Parent, mul(_OperationInverse, _ParentInverse)));

                Varyings result;
                result.position = mul(UNITY_MATRIX_VP, float4(world, 1.0));
                result.normal = mul(normal, (float3x3)back);
                result.uv = uv;
                return result;
            }

            float4 frag(Varyings given) : SV_Target
            {
                float light = saturate(dot(normalize(given.normal), _WorldSpaceLightPos0.xyz));
                float4 color = _MainTex.Sample(sampler_MainTex, given.uv);
                return float4(color.rgb * lerp(1.0, light, _Lit), color.a);
            }
            ENDCG
        }
    }
}
