scenario: boss
doc: A hero with a bow fights an ogre, who slams, then summons minions, and at last rages.
rate: 30
map:
  tile: 40
  plan: |
    ####################
    ###..............###
    ##................##
    #....#........#....#
    #..................#
    #..................#
    #..H...........O...#
    #..................#
    #..................#
    #....#........#....#
    ##................##
    ###..............###
    ####################
  legend:
    H: {agent: hero.yaml, heading: 0}
    O: {agent: ogre.yaml, heading: 180}
end: {when: count(ogre) == 0 or count(hero) == 0, after: 300s}
