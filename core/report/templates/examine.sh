{% let file = output.file %}
{% match output.format -%}
{% when Format::LlvmIr -%}
code() { grep -vE '^(;|source_filename|target |declare|$)' "$1"; }
{% when Format::Ptx -%}
code() { sed -n 's/ *\/\/.*//; /^\t[a-z@]/p' "$1"; }
{% when Format::Amdgpu -%}
code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
{% when Format::Spirv -%}
code() { "${SPIRV_DIS:-spirv-dis}" --no-header "$1" | grep -vE 'OpName|OpSource'; }
{% else -%}
code() { cat "$1"; }
{% endmatch -%}
code {{ file }} | tee code.txt

{% if output.format == Format::Spirv -%}
cmp -s -i 20 {{ file }} {{ RECORDED }}{{ file }} && wrong "this is the module that gives the forbidden result"
{% else -%}
code {{ RECORDED }}{{ file }} | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
{% endif -%}
{% if let Some(opt) = output.opt -%}
# Releases differ in how they name values and spell constants, and in the attributes of intrinsics.
sed -i '/^attributes.*nocallback/d' {{ RECORDED }}{{ file }}
nameless() { {{ opt }} -S -passes=strip "$1" 2>/dev/null | code -; }
{% if script.respellings.is_some() -%}
(respell {{ opt }} {{ RECORDED }}{{ file }}) 2>/dev/null
{% endif -%}
now=$(nameless {{ file }}) && [ "$now" = "$(nameless {{ RECORDED }}{{ file }})" ] && wrong "these are the instructions that give the forbidden result"
{% endif -%}
{% if let Some(source) = output.source -%}
{% if let Some(opt) = output.opt -%}
{{ opt }} -passes=verify -S {{ source }} -o unchanged.ll && code unchanged.ll | cmp -s - code.txt && right "the function is as it was"
{% else if output.format == Format::Spirv -%}
cmp -s -i 20 {{ file }} {{ source }} && right "the module is as it was"
{% else -%}
cmp -s {{ file }} {{ source }} && right "the module is as it was"
{% endif -%}
{% endif -%}
{% if !output.judged.is_empty() %}
# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
{% for (code, is_right) in output.judged -%}
{{ code }})
    {% if is_right %}right "this code is known to give permitted results"{% else %}wrong "this code is known to give the forbidden result"{% endif %} ;;
{% endfor -%}
esac
{% endif -%}
{% if let Some(evaluation) = output.evaluation %}{% if let Some(source) = output.source %}
{% match evaluation -%}
{% when Evaluation::Fold(fold) -%}
# What the function in a file returns for the input, if that folds to a constant.
returned() { {{ fold.opt }} -S -passes=instsimplify,simplifycfg,instsimplify 2>/dev/null | grep '^  ret '; }
constant() { echo "define {{ fold.ty }} @f() { ret {{ fold.ty }} $1 }" | returned; }
evaluate() {
{%- if script.respellings.is_some() %}
    respell {{ fold.opt }} "$1"
{%- endif %}
    case $(sed -E '/^define/!{ {{ fold.substitution }} }' "$1" | returned) in
    '') ;;
    "$(constant '{{ fold.expected }}')") echo right ;;
    "$(constant '{{ fold.observed }}')") echo wrong ;;
    esac
}
{% when Evaluation::Vulkan { build } -%}
# What the shader in a file gives on a device. DEVICE is part of its name.
{{ build }}
evaluate() {
    ./host "${DEVICE-}" "$1" >"$1.txt" 2>&1
    case $? in 0) echo right ;; 1) echo wrong ;; esac
}
{% endmatch -%}
result=$(evaluate {{ file }})
{% if let Evaluation::Vulkan { .. } = evaluation -%}
cat {{ file }}.txt
{% endif -%}
# That counts only if the same evaluation tells the source, or the recorded output, from this.
[ "$result" = wrong ] && [ "$(evaluate {{ source }})" = right ] && wrong "it gives the forbidden result"
{% if let Evaluation::Fold(fold) = evaluation -%}
# A flag can allow another result than the one that it folds to.
grep -qwE 'nnan|ninf|nsz|arcp|contract|afn|reassoc|fast' code.txt && result=
{% if fold.lies_in_flags -%}
[ "$result" = right ] && right "it gives a permitted result, and has no flag that allows another"
{% endif -%}
{% endif -%}
[ "$result" = right ] && [ "$(evaluate {{ RECORDED }}{{ file }})" = wrong ] && right "it gives a permitted result"
{% endif %}{% endif -%}
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
