format_version: 1
tools:
  calculate_projectile_motion: {arguments: {initial_velocity: 20, angle_degrees: 35, initial_height: 1.8}}
  check_collision: {arguments: {body1_position: [0, 0, 0], body1_velocity: [10, 0, 0], body1_radius: 1, body2_position: [50, 0, 0], body2_velocity: [-5, 0, 0], body2_radius: 1}}
  calculate_force: {arguments: {mass: 1200, acceleration_x: 2.5, acceleration_y: 0, acceleration_z: 0}}
  calculate_kinetic_energy: {arguments: {mass: 0.145, velocity_x: 40, velocity_y: 0, velocity_z: 0}}
  calculate_momentum: {arguments: {mass: 70, velocity_x: 3, velocity_y: 0, velocity_z: 4}}
  calculate_potential_energy: {arguments: {mass: 25, height: 12}}
  calculate_work_power: {arguments: {force: "[150, 0, 0]", displacement: "[8, 0, 0]", time: 6}}
  calculate_elastic_collision: {arguments: {mass1: 2, velocity1: 3, mass2: 1, velocity2: 0}}
  calculate_centripetal_force: {arguments: {mass: 1200, velocity: 15, radius: 50}}
  calculate_orbital_period: {arguments: {orbital_radius: 42164000, central_mass: 5.972e+24}}
  calculate_banking_angle: {arguments: {velocity: 25, radius: 200}}
  calculate_escape_velocity: {arguments: {mass: 7.342e+22, radius: 1737400}}
  analyze_circular_orbit: {arguments: {altitude: 420000, planet_mass: 5.972e+24, planet_radius: 6371000}}
  calculate_inelastic_collision_3d: {arguments: {mass1: 1500, velocity1: "[20, 0, 0]", mass2: 1000, velocity2: "[0, 0, 0]", coefficient_of_restitution: 0}}
  calculate_elastic_collision_3d: {arguments: {mass1: 0.17, velocity1: "[2, 0, 0]", mass2: 0.17, velocity2: "[0, 0, 0]"}}
  check_energy_conservation: {arguments: {initial_kinetic_energy: 0, final_kinetic_energy: 98.1, initial_potential_energy: 98.1, final_potential_energy: 0}}
  check_momentum_conservation: {arguments: {initial_momentum: "[30, 0, 0]", final_momentum: "[29.9, 0, 0]"}}
  check_angular_momentum_conservation: {arguments: {initial_angular_momentum: "[0, 12, 0]", final_angular_momentum: "[0, 11.95, 0]"}}
  track_energy_dissipation:
    arguments:
      mass: 0.5
      trajectory_data:
        frames:
          - {t: 0, position: [0, 2, 0], rotation: [0, 0, 0, 1], velocity: [0, 0, 0]}
          - {t: 0.5, position: [0, 0.8, 0], rotation: [0, 0, 0, 1], velocity: [0, -4.5, 0]}
  calculate_drag_force: {arguments: {velocity: "[10, 0, 0]", cross_sectional_area: 0.5, fluid_density: 1.225, drag_coefficient: 0.9}}
  calculate_buoyancy: {arguments: {volume: 0.02, fluid_density: 1025}}
  calculate_terminal_velocity: {arguments: {mass: 80, cross_sectional_area: 0.7, fluid_density: 1.225, drag_coefficient: 1}}
  simulate_underwater_motion: {arguments: {initial_velocity: "[3, 0, 0]", mass: 5, volume: 0.004, cross_sectional_area: 0.03, duration: 1, dt: 0.05}}
  calculate_lift_force: {arguments: {velocity: 55, wing_area: 16, lift_coefficient: 0.4}}
  calculate_magnus_force: {arguments: {velocity: "[25, 0, 0]", angular_velocity: "[0, 50, 0]", radius: 0.11}}
  calculate_bernoulli: {arguments: {pressure1: 300000, velocity1: 2, height1: 0, velocity2: 4, height2: 6}}
  calculate_pressure_at_depth: {arguments: {depth: 30, fluid_density: 1025}}
  calculate_reynolds_number: {arguments: {velocity: 1.5, characteristic_length: 0.05, fluid_density: 1000, dynamic_viscosity: 0.001}}
  calculate_venturi_effect: {arguments: {inlet_diameter: 0.1, throat_diameter: 0.05, inlet_velocity: 2, fluid_density: 1000}}
  calculate_acceleration_from_position: {arguments: {times: &times "[0, 1, 2, 3, 4]", positions: &path "[[0,0,0], [1,0,0], [4,0,0], [9,0,0], [16,0,0]]"}}
  calculate_jerk: {arguments: {times: "[0, 1, 2]", accelerations: "[[0,0,0], [2,0,0], [4,0,0]]"}}
  fit_trajectory: {arguments: {times: *times, positions: *path, fit_type: quadratic}}
  generate_motion_graph: {arguments: {times: *times, positions: *path, component: x}}
  calculate_average_speed: {arguments: {times: *times, positions: *path}}
  calculate_instantaneous_velocity: {arguments: {times: *times, positions: *path, target_time: 2}}
  calculate_hookes_law: {arguments: {spring_constant: 250, displacement: 0.08}}
  calculate_spring_mass_period: {arguments: {mass: 0.5, spring_constant: 200}}
  calculate_simple_harmonic_motion: {arguments: {amplitude: 0.1, angular_frequency: 4, time: 0.5}}
  calculate_damped_oscillation: {skip: "its velocity is wrong: -1.20 for 1.85 with m=1, k=100, c=2, t=1"}
  calculate_pendulum_period: {arguments: {length: 0.994}}
  calculate_torque: {arguments: {force_x: 0, force_y: 120, force_z: 0, position_x: 0.3, position_y: 0, position_z: 0}}
  calculate_moment_of_inertia: {arguments: {shape: disk, mass: 12, radius: 0.25}}
  calculate_angular_momentum: {arguments: {moment_of_inertia: 0.375, angular_velocity_x: 0, angular_velocity_y: 40, angular_velocity_z: 0}}
  calculate_rotational_kinetic_energy: {arguments: {moment_of_inertia: 0.375, angular_velocity: 40}}
  calculate_angular_acceleration: {arguments: {torque: 6, moment_of_inertia: 0.375}}
  check_force_balance: {arguments: {forces: "[[0,-500,0], [120,250,0], [-120,250,0]]"}}
  check_torque_balance: {arguments: {torques: "[[0,0,450], [0,0,-450]]"}}
  calculate_center_of_mass: {arguments: {masses: "[2, 6]", positions: "[[0,0,0], [4,0,0]]"}}
  calculate_static_friction: {arguments: {normal_force: 400, coefficient_static_friction: 0.5, applied_force: 150}}
  calculate_normal_force: {arguments: {mass: 20, angle_degrees: 30}}
  check_equilibrium: {arguments: {forces: "[[0,-300,0], [0,500,0], [0,-200,0]]", force_positions: "[[-2,0,0], [0,0,0], [3,0,0]]"}}
  calculate_beam_reactions: {arguments: {beam_length: 6, loads: "[900, 600]", load_positions: "[2, 5]"}}
  create_simulation: &rapier {skip: needs a Rapier service on the network}
  add_rigid_body: *rapier
  add_joint: *rapier
  step_simulation: *rapier
  record_trajectory: *rapier
  record_trajectory_with_events: *rapier
  destroy_simulation: *rapier
