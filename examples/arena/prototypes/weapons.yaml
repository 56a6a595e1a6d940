- type: weapon
  id: Pistol
  projectile: Bullet
  damage: 20
  speed: 30
  cooldown: 350ms

- type: weapon
  id: Shotgun
  projectile: Pellet
  damage: 12
  speed: 36
  cooldown: 800ms
  pellets: 5
  spread: 4deg

# Its bullet moves 20 units a tick.
- type: weapon
  id: Railgun
  projectile: Bullet
  damage: 70
  speed: 600
  cooldown: 1.2s

- type: entity
  id: Bullet
  components:
    - type: Position
    - type: Velocity
    - type: Projectile
    - type: Lifetime
      duration: 800ms
    - type: Ghost
      mode: owner_predicted

- type: entity
  id: Pellet
  parent: Bullet
  components:
    - type: Lifetime
      duration: 300ms
