prototypes: [{type: entity, id: Mixer, components: [{type: Mixer, fault: two_draws}]}]
spawn: [{prototype: Mixer}]
