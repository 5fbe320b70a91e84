// An example for Unity's built-in render pipeline. Compiled and checked by numbers, but not run in Unity.
Shader "Curved Screen/Bend"
{
    Properties
    {
        _MainTex ("Picture", 2D) = "white" {}
        _Radius ("Radius", Float) = @radius@
        _VerticalRadius ("Vertical Radius", Float) = @vertical_radius@
        _Amount ("Amount", Range(0, 1)) = @amount@
        _Lit ("Lit", Range(0, 1)) = 0
    }
    SubShader
    {
        // Batching would move the vertices out of the space that they bend in.
        Tags { "RenderType" = "Opaque" "DisableBatching" = "True" }
        Pass
        {
            Tags { "LightMode" = "ForwardBase" }
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #include "UnityCG.cginc"
            #include "CurvedScreen.hlsl"

            Texture2D _MainTex;
            SamplerState sampler_MainTex;
            float _Radius, _VerticalRadius, _Amount, _Lit;

            struct Varyings
            {
                float4 position : SV_POSITION;
                float2 uv : TEXCOORD0;
                float3 normal : TEXCOORD1;
            };

            Varyings vert(float4 vertex : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0)
            {
                // Scale comes before the bend, so that scaling X widens the arc at the same radius.
                float3x3 axes = transpose((float3x3)unity_ObjectToWorld);
                float3 scale = float3(length(axes[0]), length(axes[1]), length(axes[2]));
                float3 unbent = vertex.xyz * scale;
                float3 bent = curved_screen_bend(unbent, _Radius, _VerticalRadius, _Amount);
                normal = curved_screen_bend_normal(normal / scale, unbent, _Radius, _VerticalRadius, _Amount);

                Varyings result;
                result.position = mul(UNITY_MATRIX_VP, mul(unity_ObjectToWorld, float4(bent / scale, 1.0)));
                result.normal = mul(normal * scale, (float3x3)unity_WorldToObject);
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
