prototypes: [{type: entity, id: Mixer, components: [{type: Mixer, fault: size_t}]}]
spawn: [{prototype: Mixer}]
