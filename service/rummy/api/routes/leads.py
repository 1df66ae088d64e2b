from flask_smorest import Blueprint

blueprint = Blueprint("leads", __name__)
