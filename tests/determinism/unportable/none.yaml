prototypes: [{type: entity, id: Mixer, components: [{type: Mixer, fault: none}]}]
spawn: [{prototype: Mixer}]
