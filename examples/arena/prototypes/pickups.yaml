- type: entity
  id: Item
  abstract: true
  components:
    - type: Position
    - type: Radius
      value: 0.5
    - type: Ghost

- type: entity
  id: Medkit
  parent: Item
  components:
    - type: Pickup
      health: 50

- type: entity
  id: ShotgunCrate
  name: Shotgun crate
  parent: Item
  components:
    - type: Pickup
      weapon: Shotgun

- type: entity
  id: RailgunCrate
  name: Railgun crate
  parent: Item
  components:
    - type: Pickup
      weapon: Railgun

- type: loot
  id: Medicine
  entries:
    - item: Medkit

- type: loot
  id: Guns
  entries:
    - {item: ShotgunCrate, weight: 3}
    - {item: RailgunCrate, weight: 1}

- type: entity
  id: HealthPad
  name: Health pad
  components:
    - type: Position
    - type: PickupPad
      loot: Medicine
      interval: 8s
    - type: Ghost

- type: entity
  id: WeaponPad
  name: Weapon pad
  parent: HealthPad
  components:
    - type: PickupPad
      loot: Guns
      interval: 5s
