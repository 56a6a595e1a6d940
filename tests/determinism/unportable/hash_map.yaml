prototypes: [{type: entity, id: Mixer, components: [{type: Mixer, fault: hash_map}]}]
spawn: [{prototype: Mixer}]
